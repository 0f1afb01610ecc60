import pytest

from magi_shared.guard.project import Place
from magi_shared.guard.scripts import scripts_run_by
from magi_shared.guard.tools import ToolCall

FILES = {
    "tool/run.sh": "RUN",
    "clean.py": "CLEAN",
    "Makefile": "MAKE",
    "package.json": '{"name": "shop", "scripts": {"test": "NPM"}}',
    ".env": "KEY=1",
}


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("python3.12 -X utf8 clean.py --all", ["CLEAN"]),
        ("uv run python -m clean", ["CLEAN"]),
        ("cd tool && timeout 5 ./run.sh", ["RUN"]),
        ("bash < tool/run.sh; A=1 python clean.py", ["RUN", "CLEAN"]),
        ("cat tool/run.sh | sh", ["RUN"]),
        ("make clean && npm test", ["MAKE", '{"scripts": {"test": "NPM"}}']),
        ("source .env", ["(not shown, since it may hold secrets)"]),
        ("python new.py", ["(there is no such file yet)"]),
        ("python -c 'print(1.5)'; cat clean.py; ls .", []),
    ],
)
def test_the_script_that_would_run_is_found(tmp_path, command, shown):
    (tmp_path / "tool").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    scripts = scripts_run_by(ToolCall("Bash", {"command": command}, tmp_path), Place(tmp_path))
    assert [script.text for script in scripts.values()] == shown
