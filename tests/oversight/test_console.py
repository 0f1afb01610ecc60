"""The console as the people of a team see it, each with a key of their own."""

import re

import pytest
from playwright.async_api import expect

from tests.console.conftest import visit  # noqa: F401
from tests.console.driver import PHONE
from tests.oversight.test_approvers import SPLIT, payment
from tests.oversight.test_waiting_list import audited

pytestmark = pytest.mark.xdist_group("oversight")


@pytest.fixture
def visit_as(visit, magi):  # noqa: F811
    async def visit_as(person, place, **options):
        console = await visit(f"{magi.url}/#/{place}", **options)
        await console.page.locator(".sign-in input").fill(person.key)
        await console.page.keyboard.press("Enter")
        return console

    return visit_as


async def test_two_people_sign_a_call_and_the_asker_is_offered_nothing(magi, team, ran, visit_as):
    case_id = (await payment(magi, context="Order A-7", metadata={"shop": "kyoto"})).case_id
    one, two = [await visit_as(p, f"inbox?case_id={case_id}") for p in (team.one, team.two)]
    asker = await visit_as(team.asker, f"cases/{case_id}")
    told = re.compile("from asker.*Expires.*Settle up.*Order A-7.*shop=kyoto.*0 of 2", re.S)
    await expect(one.card("call pay")).to_have_text(told)
    await expect(one.page.get_by_label("Input", exact=True)).to_have_count(0)
    await expect(asker.card("call pay")).to_contain_text("You asked for this")
    await expect(asker.card("call pay").get_by_role("button")).to_have_count(0)
    before = await two.button("Approve").bounding_box()

    await expect(one.button("Approve")).to_be_enabled()
    for key in ("j", "a", "Enter"):
        await one.page.keyboard.press(key)
    await expect(one.page.locator(".toast")).to_contain_text('not decided yet: pay(to: "ann"')
    await expect(one.button("Approve")).to_be_disabled()
    for console in (two, asker):
        await expect(console.card("call pay")).to_contain_text("1 of 2 have signed: one")
    assert (await two.button("Approve").bounding_box(), ran) == (before, [])

    await two.button("Approve").click()
    for console in (one, two, asker):
        await expect(console.page.locator(".settled")).to_contain_text("Approvedby one and two")
    await team.asker.client.wait(case_id)
    assert ran == [("ann", 5)]


async def test_an_overruling_and_an_expiry_show_in_the_case_history_and_audit(team, visit_as):
    expired = await team.asker.client.ask(SPLIT, council="hurried")
    await team.asker.client.wait(expired.case_id)
    asked = {"council": "refunds", "conversation_id": expired.conversation_id}
    case_id = (await team.asker.client.ask("Refund the yacht?", **asked)).case_id
    console = await visit_as(team.admin, f"cases/{case_id}", viewport=PHONE)
    await expect(console.turns).to_have_count(2)
    await expect(console.turns.first).to_contain_text("Expired: nobody ruled in time")
    await expect(console.page.get_by_text("This was asked by asker")).to_be_visible()

    await console.page.get_by_text("Overrule", exact=True).click()
    await console.page.get_by_label("Reason").fill("We sell no yachts")
    await console.button("Overrule to Rejected").click()
    await expect(console.outcome).to_have_text("Overruled: Rejected")
    await console.page.reload()
    await expect(console.turn.locator(".overruled")).to_contain_text("We sell no yachts")
    await expect(console.ruling).to_contain_text("承認")
    assert await console.flaws() == []

    while not (await team.admin.http.get("rebuild")).json()["caught_up"]:
        pass
    await console.link("History").click()
    await expect(console.rows.filter(has_text="yacht")).to_contain_text("Overruled: Rejected")
    await console.link("Audit").click()
    await console.page.get_by_label("Case id").fill(case_id)
    await expect(console.page.locator(".deed .badge")).to_have_text(["Overruled", "Asked"])
    assert await console.flaws() == []


async def test_audits_are_marked_together_but_not_one_that_another_has_marked(team, visit_as):
    ids = await audited(team, "Bulk")
    console = await visit_as(team.one, "inbox?kind=audit&q=bulk")
    await console.button("Select audits").click()
    await expect(console.page.locator(".bulk")).to_contain_text("3 selected")
    assert await console.flaws() == []
    await console.button("Mark right").click()
    await team.two.http.post(f"cases/{ids[1]}/label", json={"right": False})
    await console.page.get_by_role("dialog").get_by_role("button", name="Mark right").click()

    marks = ["Marked rightby one", "Marked wrongby two", "Marked rightby one"]
    await expect(console.page.locator(".settled")).to_contain_text(marks)
    await expect(console.page.locator(".bulk")).to_have_count(0)
