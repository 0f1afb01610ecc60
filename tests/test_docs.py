import asyncio
import re
from pathlib import Path

import pytest

from magi_shared.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
    if "print(" in code
]


@pytest.mark.parametrize("code", EXAMPLES)
async def test_the_python_examples_run(magi, monkeypatch, capsys, code):
    monkeypatch.setenv("MAGI_URL", magi.url)
    await asyncio.to_thread(exec, code, {})
    assert magi.model.calls
    assert capsys.readouterr().out


def test_the_manual_names_every_setting_and_no_other():
    settings = {f"MAGI_{name.upper()}" for name in Settings.model_fields}
    assert (
        set(re.findall(r"MAGI_\w+", (ROOT / "docs/reference/settings.md").read_text())) == settings
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.parent.name == "internals"], ids=lambda page: page.name
)
def test_the_source_files_that_a_page_names_exist(page):
    named = re.findall(r"`((?:cli|services|shared|tests)/[\w/.]+)`", page.read_text())
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []
