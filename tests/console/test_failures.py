import asyncio

import pytest
from playwright.async_api import expect

from testbed.scripted_model import Reply, default, vote

pytestmark = pytest.mark.xdist_group("console")

ANALYSIS = " ".join(f"point{number}" for number in range(60))


async def stall_half_way(console, model):
    gate = asyncio.Event()
    model.script = lambda _: vote(analysis=ANALYSIS, gate=gate)
    await console.ask("Migrate tonight?")
    for agent in ("MELCHIOR", "BALTHASAR", "CASPER"):
        await expect(console.seat(agent)).to_contain_text("point0 point1")
    return gate


async def expect_whole_and_once(console, model):
    await expect(console.outcome).to_have_text("Approved")
    await expect(console.turn.get_by_role("group", name="Analysis")).to_have_text([ANALYSIS] * 3)
    assert len(model.calls) == 3


async def test_a_reload_in_mid_stream_loses_nothing(console, model):
    gate = await stall_half_way(console, model)
    await console.box.fill("A draft")
    await console.page.reload()

    await expect(console.seat("MELCHIOR")).to_contain_text("point0 point1")
    await expect(console.outcome).to_have_text("In session")
    await expect(console.box).to_have_value("A draft")
    gate.set()
    await expect_whole_and_once(console, model)


async def test_a_dropped_connection_is_shown_and_resumed(visit, relay, model):
    console = await visit(relay.url)
    gate = await stall_half_way(console, model)
    relay.cut()
    banner = console.page.get_by_text("Reconnecting…")
    await expect(banner).to_be_visible()
    await expect(console.seat("MELCHIOR")).to_contain_text("point0 point1")

    gate.set()
    await model.idle.wait()
    relay.mend()
    await expect_whole_and_once(console, model)
    await expect(banner).to_be_hidden()


async def test_a_question_that_cannot_be_sent_is_kept_for_retry(visit, relay, model):
    console = await visit(relay.url)
    await console.box.wait_for()
    relay.cut()
    await console.ask("Is anyone there?", until="Not sent")
    await expect(console.turn.get_by_role("alert")).to_contain_text("gateway cannot be reached")
    link = console.page.url

    relay.mend()
    await console.turn.get_by_role("button", name="Retry").click()
    await expect(console.outcome).to_have_text("Approved")
    assert console.page.url == link


async def test_a_refused_question_gives_the_cause_and_can_be_edited(console):
    await console.button("Context").click()
    await console.page.get_by_role("textbox", name="Context").fill("too much " * 60_000)
    await console.ask("Read all this?", until="Not sent")
    await expect(console.turn.get_by_role("alert")).to_contain_text("The request is too large")

    await console.button("Edit the question").click()
    await expect(console.box).to_have_value("Read all this?")
    await expect(console.turns).to_have_count(0)


async def test_a_failing_persona_abstains_with_its_cause(console, model):
    model.script = lambda seen: Reply(status=401) if seen.persona == "CASPER" else default(seen)
    await console.ask("Renew the lease? [MELCHIOR:reject] [BALTHASAR:reject]", until="Rejected")

    abstention, rejection = (
        console.seat(name).locator(".badge") for name in ("CASPER", "MELCHIOR")
    )
    await expect(abstention).to_have_text("Abstain")
    await expect(abstention).to_have_css("border-style", "dashed")
    await expect(rejection).to_have_css("border-style", "solid")
    await expect(console.seat("CASPER")).to_contain_text("The model's key was refused")

    await console.ask("Talk it over?", mode="Chat")
    await expect(console.seat("CASPER")).to_contain_text("The model's key was refused")
    await expect(console.seat("MELCHIOR")).to_contain_text("I would go ahead")


async def test_a_failed_case_keeps_its_partial_text_and_is_retried_as_a_new_case(console, model):
    model.script = lambda seen: (
        default(seen) if seen.persona == "MELCHIOR" else vote(analysis="I began", stop="refusal")
    )
    await console.ask("Delete the backups?", until="Failed")
    await expect(console.ruling.get_by_role("heading")).to_have_text("保留Held")
    await expect(console.seat("CASPER")).to_contain_text("I began")
    await expect(console.turn.get_by_role("alert")).to_be_visible()

    model.script = default
    await console.page.reload()
    await console.button("Retry").click()
    await expect(console.turns.locator(".outcome")).to_have_text(["Failed", "Approved"])


async def test_a_link_to_no_case_says_so(visit, magi):
    console = await visit(f"{magi.url}/#/cases/nothing-here")
    await expect(console.page.get_by_role("alert")).to_contain_text("no case 'nothing-here'")
