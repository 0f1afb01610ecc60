import pytest
from playwright.async_api import expect

from testbed.scripted_model import Reply, vote
from tests.console.driver import MARKUP

pytestmark = pytest.mark.xdist_group("console")


async def test_markup_stays_text_and_markdown_loads_nothing(visit, magi, model):
    # With the gateway's policy off, only the console itself stands in the way.
    console = await visit(magi.url, bypass_csp=True)
    fetched = []
    console.page.on("request", lambda request: fetched.append(request.url))
    picture = f"{model.url}/planted.png"
    markdown = f"{MARKUP}\n\nSee {MARKUP} ![a chart]({picture}) [press](javascript:alert(1))"
    model.script = lambda seen: (
        vote(analysis=markdown, rationale=MARKUP) if seen.schema else Reply(markdown)
    )

    await console.ask(MARKUP, until="Approved")
    await expect(console.seat("CASPER").locator("footer")).to_contain_text(MARKUP)
    await expect(console.ruling).to_contain_text(MARKUP)
    await console.ask("Say it again", mode="Chat", until="Answered")

    prose = console.page.locator(".prose")
    await expect(prose).to_have_text([f"{MARKUP} See {MARKUP} a chart press"] * 6)
    await expect(console.page.locator("main").locator("script, img, i")).to_have_count(0)
    links = await prose.last.locator("[href]").evaluate_all("all => all.map(a => [a.href, a.rel])")
    assert links == [[picture, "noopener noreferrer"]]
    assert [url for url in fetched if "planted" in url or not url.startswith(magi.url)] == []
