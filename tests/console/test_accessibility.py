import pytest
from playwright.async_api import expect

from testbed.scripted_model import Reply, vote
from tests.console.driver import PHONE, recorded

pytestmark = pytest.mark.xdist_group("console")

LONG_WORD = "antidisestablishment" * 8


def every_kind_of_vote(seen):
    analysis = f"# Risks\n\n- `one`\n- https://example.org\n\n```\n{LONG_WORD}\n```\n{LONG_WORD}"
    return {
        "MELCHIOR": vote("approve", analysis=analysis, reasoning="Let me see."),
        "BALTHASAR": vote("reject", rationale=LONG_WORD),
        "CASPER": Reply(status=401),
    }[seen.persona]


@pytest.mark.parametrize(
    ("options", "language", "failed"),
    [
        ({"color_scheme": "light", "locale": "en-GB"}, "en", "Failed"),
        ({"color_scheme": "dark", "locale": "ja-JP", "viewport": PHONE}, "ja", "失敗"),
    ],
    ids=["light English desktop", "dark Japanese phone"],
)
async def test_no_page_has_a_serious_flaw(visit, magi, model, options, language, failed):
    model.script = every_kind_of_vote
    console = await visit(magi.url, **options)
    await console.box.fill("A draft")
    await expect(console.page.locator("html")).to_have_attribute("lang", language)
    assert await console.flaws() == []

    await console.ask(f"Is {LONG_WORD} a word?", until=failed)
    assert await console.flaws() == []

    await recorded(magi.http)
    for page, content in [("history", ".rows"), ("settings", ".persona")]:
        await console.page.goto(f"{magi.url}/#/{page}")
        await console.page.locator(content).first.wait_for()
        assert await console.flaws() == []


async def test_a_chat_can_be_had_by_keyboard_alone(console):
    keyboard = console.page.keyboard
    await expect(console.box).to_be_focused()
    await keyboard.type("Hello?")
    for key in ("Tab", "ArrowRight", "Shift+Tab", "Enter"):
        await keyboard.press(key)
    await expect(console.outcome).to_have_text("Answered")


async def test_the_chosen_language_is_kept(console):
    await console.button("日本語").click()
    await console.page.reload()
    await expect(console.link("履歴")).to_be_visible()
