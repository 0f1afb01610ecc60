"""A conversation shows what happened in it, in any tab and after a reload."""

import asyncio

import pytest
from playwright.async_api import expect

from magi_shared.contract.request import new_id
from testbed.scripted_model import Reply, default, vote

pytestmark = pytest.mark.xdist_group("console")


async def test_a_follow_up_is_about_the_card_that_was_pressed(console, model):
    await console.ask("Hire a designer?", until="Approved")
    other = await console.second_tab()
    await other.outcome.wait_for()
    await other.ask("Sell the office?", until="Approved")

    await console.button("Ask a follow-up").click()
    await expect(console.page.locator(".composer")).to_contain_text("About: Hire a designer?")
    await console.type(console.box, "Why?\n")
    await expect(console.outcome).to_have_text("Answered")
    assert "The question: Hire a designer?" in str(model.calls[-1].body)
    assert "Sell the office?" not in str(model.calls[-1].body)

    model.script = lambda _: Reply(status=401)
    await other.button("Ask a follow-up").first.click()
    await other.ask("Who?", until="Failed")
    model.script = default
    await other.page.reload()
    await other.button("Retry").click()
    await expect(other.outcome).to_have_text("Answered")
    await expect(other.turn.get_by_role("link", name="About: Hire a designer?")).to_be_visible()


async def test_a_case_with_no_vote_shows_no_ruling_and_a_stopped_one_can_be_retried(console, model):
    model.script = lambda _: Reply(status=401)
    await console.ask("Anyone there?", until="Failed")
    await expect(console.seat("CASPER")).to_contain_text("The model's key was refused")
    await expect(console.ruling).to_have_count(0)
    await expect(console.page.get_by_role("radio", name="Follow-up")).to_be_disabled()

    model.script = lambda _: vote(gate=asyncio.Event())
    await console.ask("Take all day?", until="In session")
    await console.page.evaluate("scrollTo(0, 0)")
    await console.button("Stop").press("Enter")
    await expect(console.outcome).to_have_text("Stopped")
    await expect(console.box).to_be_focused()
    assert await console.page.evaluate("scrollY") == 0
    model.script = default
    await console.turn.get_by_role("button", name="Retry").click()
    await expect(console.turns.locator(".outcome")).to_have_text(["Failed", "Stopped", "Approved"])


async def test_an_old_turn_has_its_role_context_files_and_causes(visit, magi):
    talk = {"conversation_id": new_id()}
    plan = await magi.http.post("/api/v1/attachments?name=plan.txt", content=b"A plan")
    magi.model.script = lambda seen: (
        Reply(status=401) if seen.persona == "CASPER" else default(seen)
    )
    await magi.client.ask(
        "Talk it over?",
        mode="chat",
        context="The minutes",
        attachments=[plan.json()["id"]],
        agent_configs={"melchior": {"role": "Auditor"}},
        **talk,
    )
    magi.model.script = default
    for number in range(6):
        last = await magi.client.ask(f"Step {number}?", **talk)
    console = await visit(f"{magi.url}/#/cases/{last.case_id}")
    await expect(console.turn.locator("h2")).to_be_in_viewport()
    old = console.turns.first
    await expect(old).not_to_contain_text("the scientist")

    await old.scroll_into_view_if_needed()
    for text in ("Auditor", "Context", "plan.txt", "The model's key was refused"):
        await expect(old).to_contain_text(text)
