import json

import pytest
from playwright.async_api import expect

from tests.cli.forges.jobs import shell
from tests.console.driver import MARKUP
from tests.review.repos import GUARD, UNGUARDED, Repo, seats

LONG = "".join(f"step_{n}()\n" for n in range(1, 1001))
SLEEP = {
    "path": "steps.py",
    "quote": "step_600()",
    "line": 600,
    "end_line": 600,
    "severity": "medium",
    "title": f"It sleeps for ever {MARKUP}",
    "detail": f"`step_600` waits on a lock that nobody frees. {MARKUP}",
    "fixed_code": "step_600(timeout=5)",
}
LONE = {
    **SLEEP,
    "quote": "step_9()",
    "line": 9,
    "end_line": 9,
    "title": "A poor name",
    "detail": "Hm.",
}


@pytest.fixture
async def case(magi, tmp_path):
    repo = Repo(tmp_path / "shop")
    page = f"{MARKUP}\u202e\n"
    repo.commit({"shop.py": UNGUARDED, "steps.py": LONG, "page.html": page, "uv.lock": "a\n"})
    magi.model.script = seats(
        False, MELCHIOR=[GUARD, SLEEP], BALTHASAR=[GUARD, SLEEP], CASPER=[LONE]
    )
    ran = await shell("magi review --json", repo.folder, tmp_path, {"MAGI_URL": magi.url})
    return f"{magi.url}/#/cases/{json.loads(ran.stdout)['case_id']}"


async def test_findings_stand_under_their_lines_in_the_diff(visit, case):
    console = await visit(case)
    review = console.card("Code review")
    await expect(review.get_by_role("heading", level=3)).to_have_text("2 findings")
    faulted = review.locator(".diff-line:has(+ .fault)")
    await expect(faulted).to_have_text(["2- if amount > order.total:", "600+step_600()"])
    await expect(review.locator(".fault").last).to_contain_text("step_600(timeout=5)")

    await expect(review.get_by_text("step_9()")).to_have_count(0)
    await review.get_by_text("With no second voice (1)").click()
    await expect(review.locator(".fault").last).to_contain_text("Refuted")
    await review.get_by_text("page.html").click()
    await expect(review.locator("mark")).to_have_text("U+202E")
    await review.get_by_text("Files left out").click()
    await expect(review).to_contain_text("Lock files (1) uv.lock")
    assert await console.flaws() == []
    await console.page.set_viewport_size({"width": 360, "height": 700})
    await console.page.emulate_media(color_scheme="dark")
    assert await console.flaws() == []

    await console.button("Show all 1,000 lines").click()
    await expect(review.get_by_text("step_1000()")).to_be_visible()


async def test_findings_are_shown_even_if_the_diff_cannot_be_loaded(visit, magi, case):
    console = await visit(magi.url)
    await console.page.route("**/attachments/*", lambda route: route.abort())
    await console.page.goto(case)
    review = console.card("Code review")
    await expect(review.locator(".fault").first).to_contain_text("if amount > order.total:")
    await console.page.unroute("**/attachments/*")
    await review.get_by_role("alert").get_by_role("button").click()
    await expect(review.locator(".diff-line + .fault")).to_have_count(2)
