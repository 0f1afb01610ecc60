"""The waiting list with 1,000 things on it, and with more than one tab open."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from testbed.deployment import deployed
from testbed.scripted_model import Reply
from tests.console.driver import MARKUP, PHONE
from tests.waiting_list.crowd import URGENT, crowd, post

pytestmark = pytest.mark.xdist_group("console")

PLACES = "cards => cards.map(card => [card.dataset.id, card.getBoundingClientRect().top])"


@pytest.fixture(scope="module")
async def crowded():
    async with deployed("gateway") as magi:
        await crowd(magi.bus)
        yield magi


def cards(console):
    return console.page.locator(".waiting")


async def middle_of(locator):
    box = await locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


async def test_the_five_that_expire_soonest_of_1000_are_on_the_first_screen(visit, crowded):
    console = await visit(f"{crowded.url}/#/inbox")
    page, soonest = console.page, console.page.locator(".soonest li")
    await expect(console.link("Inbox 1,000")).to_be_visible()
    await expect(page.locator(".list-bar")).to_contain_text("1–25 of 1,000")
    await expect(soonest).to_contain_text(URGENT)
    await expect(soonest.last).to_be_in_viewport(ratio=1)
    ids = [id for id, _ in await cards(console).evaluate_all(PLACES)]
    assert ids[:5] == [f"{case}-call" for case in URGENT]

    for key in ("Escape", "n"):
        await page.keyboard.press(key)
    await expect(page.locator(".list-bar")).to_contain_text("26–50 of 1,000")
    await expect(cards(console)).to_have_count(25)
    for key in "jjjjr":
        await page.keyboard.press(key)
    await page.keyboard.type("Ask Accounts first")
    await page.keyboard.press("Escape")
    before = await cards(console).evaluate_all(PLACES)
    await page.keyboard.press("o")
    await expect(console.turn).to_contain_text("Settle later-23")
    await page.go_back()
    await expect(cards(console).nth(3)).to_be_focused()
    await expect(cards(console).nth(3).get_by_label("Reason")).to_have_value("Ask Accounts first")
    after = await cards(console).evaluate_all(PLACES)
    assert dict(after) == pytest.approx(dict(before), abs=1)

    await page.get_by_label("Search").fill("team=ops")
    await expect(cards(console)).to_have_count(5)
    await page.get_by_label("Kind").select_option("Audit (0)")
    await expect(page.get_by_text("Nothing waits that passes")).to_be_visible()


async def test_no_card_moves_for_an_answer_an_expiry_an_arrival_or_an_outage(visit, crowded):
    bus, asked = crowded.bus, {"question": f"Drill {MARKUP}", "context": {"order": MARKUP}}
    denied, _, _ = [await post(bus, f"drill-{n}", expires_in=9 + n, **asked) for n in range(3)]
    console = await visit(f"{crowded.url}/#/inbox?q=drill", viewport=PHONE, locale="ja-JP")
    await expect(cards(console)).to_have_count(3)
    before = await cards(console).evaluate_all(PLACES)

    await crowded.client.approve(denied.id, False)
    await crowded.client.cancel("drill-1")
    await post(bus, "drill-new", expires_in=0.08, **asked)
    settled = [re.compile("拒否済み.*local"), re.compile("中止"), re.compile("期限切れ")]
    await expect(cards(console).get_by_role("status")).to_have_text(settled, timeout=20_000)
    *old, (new, _) = await cards(console).evaluate_all(PLACES)
    assert (old, new) == (before, "drill-new-call")
    assert await console.flaws() == []

    await crowded.stop("gateway")
    await expect(console.page.locator(".banner")).to_be_visible()
    await expect(console.page.locator(".list-bar")).to_contain_text("更新できません")
    cut_off = await cards(console).evaluate_all(PLACES)
    await crowded.start("gateway")
    assert cut_off[:3] == before

    await console.button("整理").click()
    await expect(cards(console)).to_have_count(1)
    await crowded.client.cancel("drill-2")


@pytest.mark.parametrize("place", ["inbox?q=fateful", "cases/{}"])
async def test_a_click_where_a_card_was_just_settled_runs_nothing(visit, server, place):
    calls = [("pay", {"account": amount, "memo": "fateful"}) for amount in (5, 90_000)]
    server.model.script = lambda seen: Reply("Done") if seen.step else Reply(calls=calls)
    case_id = (await server.client.ask("Pay up", mode="task")).case_id
    address = f"{server.url}/#/{place.format(case_id)}"
    mine, theirs = await asyncio.gather(visit(address), visit(address))
    for console in (mine, theirs):
        await expect(console.button("Approve")).to_have_count(2)
    aim = await middle_of(mine.button("Approve").first)
    before = await cards(mine).evaluate_all(PLACES)
    (first, _), (second, _) = before
    account = await cards(mine).first.locator(".arguments dd").first.inner_text()

    await theirs.page.locator(f"[data-id='{first}']").get_by_role("button", name="Deny").click()
    named = f'Denied: pay(account: {account}, memo: "fateful")'
    await expect(theirs.page.locator(".toast")).to_have_text(named)
    await expect(cards(mine).first.get_by_role("status")).to_contain_text("Deniedby local")
    posts = []
    mine.page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    await mine.page.mouse.click(*aim)

    assert await cards(mine).evaluate_all(PLACES) == before
    await cards(mine).last.focus()
    await cards(mine).last.get_by_role("button", name="Deny").press("Enter")
    await expect(cards(mine).last).to_be_focused()
    await server.client.wait(case_id)
    assert posts == [f"{server.url}/api/v1/approvals/{second}"]
    told = [result.content[:19] for result in server.model.calls[-1].results]
    assert told == ["Denied, and not run"] * 2
