"""Councils of any shape, and what they leave to a person."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from testbed.processes import MAGI, environment, running
from testbed.scripted_model import vote
from tests.console.driver import MARKUP

pytestmark = pytest.mark.xdist_group("console")


def casper_dissents(seen):
    if seen.persona == "CASPER":
        return vote("reject", rationale=f"Nobody is on call. {MARKUP}")
    return vote("approve", rationale="The fix is small.")


async def test_a_split_goes_through_the_inbox_to_a_person_and_the_gate_follows(visit, server):
    server.model.script = casper_dissents
    ask = [*MAGI, "ask", "Ship tonight?", "--on-split", "human", "--wait", "--url", server.url]
    with running(ask, environment()) as gate:
        console = await visit(f"{server.url}/#/inbox")
        card = console.card("Ship tonight?")
        sides = [re.compile("Approve · 2.*The fix is small"), re.compile("Reject · 1.*CASPER-3")]
        await expect(card.locator(".side")).to_have_text(sides, timeout=60_000)
        await expect(card).to_contain_text(MARKUP)
        await expect(console.link("Inbox 1")).to_be_visible()
        assert await console.flaws() == []
        case = await card.get_by_role("link").get_attribute("href")

        await console.button("Reject").click()
        await expect(card.get_by_label("Reason")).to_be_focused()
        assert gate.poll() is None
        await console.page.keyboard.type("Not without cover.")
        for key in ("Tab", "Tab", "Enter"):
            await console.page.keyboard.press(key)
        await expect(card.get_by_role("status")).to_contain_text("Rejectedby local")
        assert await asyncio.to_thread(gate.wait, 30) == 1

    await console.page.goto(f"{server.url}/{case}")
    await expect(console.outcome).to_have_text("Rejected")
    for text in ("Ruled by a person: local", "count was: Approved", "Not without cover."):
        await expect(console.ruling).to_contain_text(text)


async def test_a_chosen_council_debates_and_an_early_one_leaves_a_seat_uncast(visit, server):
    unpersuaded = iter([vote("reject", rationale="Too soon.")])
    server.model.script = lambda seen: (
        next(unpersuaded, vote()) if seen.persona == "BALTHASAR" else vote()
    )
    console = await visit(server.url)
    await console.choose(Council="board")
    await console.ask("Open a second shop?", until="Approved")

    names = ["MELCHIOR-1", "BALTHASAR-2", "CASPER-3", "MELCHIOR-4", "CASPER-5"]
    await expect(console.turn.locator(".seat h3")).to_have_text(names)
    await expect(console.seat("MELCHIOR").last).to_contain_text("weight 2")
    doubter = console.seat("BALTHASAR")
    await doubter.get_by_text("Round 1").click()
    await expect(doubter).to_contain_text(re.compile("veto.*Too soon.*Changed from Reject", re.S))
    await expect(console.ruling).to_contain_text("2 rounds · Changed their vote: BALTHASAR-2")
    assert await console.flaws() == []

    server.model.script = lambda seen: vote(
        gate=asyncio.Event() if seen.persona == "CASPER" else None
    )
    await console.choose(Council="default")
    await console.page.get_by_label("Close as soon as").check()
    await console.ask("And a third?", until="Approved")
    await expect(console.seat("CASPER")).to_contain_text("Not cast")


async def test_a_withheld_ruling_an_audit_and_marks_show_in_trust(visit, server):
    path = "/api/v1/councils/code-review/policy"
    first = await server.client.ask("Merge the typo fix?", council="code-review")
    fit = {"max_error": 0.1, "confidence": 0.9, "cases": 200, "covered": 150, "errors": 3}
    fit |= {"council_sha256": first.final.council.sha256, "threshold": {"agreement": 1}}
    (await server.http.put(path, json={"fit": fit, "audit_rate": 1})).raise_for_status()
    await server.client.ask("Merge the rename?", council="code-review")

    server.model.script = casper_dissents
    console = await visit(server.url)
    await console.choose(Council="code-review")
    await console.ask("Merge the rewrite?", until="Waiting for a person")
    await expect(console.card("has not earned")).to_contain_text("it would be: Approved")
    await expect(console.ruling).to_have_count(0)
    assert await console.flaws() == []
    await console.page.get_by_label("Reason").fill("I read it.")
    await console.button("Approve").click()
    await expect(console.outcome).to_have_text("Approved")

    await console.page.goto(f"{server.url}/#/cases/{first.case_id}")
    await console.page.get_by_text("Was this ruling right?").click()
    await console.button("Right").click()
    await expect(console.turn).to_contain_text("Marked “Right” by local")

    await console.page.goto(f"{server.url}/#/inbox")
    await console.card("Merge the rename?").get_by_role("button", name="Wrong").click()
    await expect(console.card("Merge the rename?")).to_contain_text("Marked wrong")
    await console.link("Trust").click()
    council = console.card("code-review")
    measures = [re.compile("50%Expected 75%.*1 of 2"), re.compile("100%Bound 10%.*1 of 1")]
    await expect(council.get_by_role("definition")).to_have_text(measures)
    assert await console.flaws() == []

    await server.http.put(path, json={"fit": fit | {"council_sha256": "0" * 64}})
    await server.client.ask("Merge the other?", council="code-review", case_id="voided")
    await console.page.reload()
    await expect(council.get_by_role("alert")).to_contain_text("no longer holds")
    await console.button("日本語").click()
    await expect(council).to_contain_text("判定は人の判断を待ちます")
    await expect(council).not_to_contain_text("Calibrate")
    await server.client.cancel("voided")
