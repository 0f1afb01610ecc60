import asyncio
import re

import pytest
from playwright.async_api import expect

from testbed.scripted_model import Reply, default, vote

pytestmark = pytest.mark.xdist_group("console")


async def test_a_split_ruling_shows_each_vote_the_count_the_dissent_and_the_cost(console, model):
    model.script = lambda seen: (
        vote("reject", confidence=0.65, analysis="Nobody is on call.", rationale="Wait a week.")
        if seen.persona == "BALTHASAR"
        else vote("approve")
    )
    await console.ask("Ship on Friday?", until="Approved")

    for text in ("Nobody is on call.", "Reject", "65%", "Wait a week."):
        await expect(console.seat("BALTHASAR")).to_contain_text(text)
    await expect(console.seat("MELCHIOR").locator(".badge")).to_have_text("Approve")
    await expect(console.ruling.get_by_role("heading")).to_have_text("承認Approved")
    counts = ["2Approve", "1Reject", "0Abstain"]
    await expect(console.ruling.get_by_role("listitem")).to_have_text(counts)
    await expect(console.ruling).to_contain_text("Dissent from BALTHASAR-2: Wait a week.")
    await expect(console.ruling).to_contain_text(re.compile(r"Cost \$0\.0\d+"))


async def test_a_conversation_mixes_modes_outlives_a_reload_and_can_be_cleared(console, model):
    await expect(console.page.get_by_role("radio", name="Follow-up")).to_be_disabled()
    await console.ask("Hire a second designer?", until="Approved")
    ruling_link = console.page.url

    model.script = lambda seen: Reply(f"**「{seen.persona}」**の answer.")
    await console.button("Ask a follow-up").click()
    await console.ask("Why was that?", until="Answered")
    await expect(console.seat("CLERK").locator(".prose")).to_contain_text("answer.")
    assert "Hire a second designer?" in str(model.calls[-1].body)

    await console.ask("What else might we do?", mode="Chat", until="Answered")
    await console.page.reload()
    await expect(console.turns).to_have_count(3)
    bold = console.turn.locator(".prose strong")
    await expect(bold).to_have_text(["「MELCHIOR」", "「BALTHASAR」", "「CASPER」"])
    await expect(console.ruling).to_have_count(0)

    await console.confirm("Clear")
    await expect(console.turns).to_have_count(0)
    await console.page.goto(ruling_link)
    await expect(console.turns).to_have_count(1)
    await expect(console.outcome).to_have_text("Approved")
    await expect(console.page.get_by_role("radio", name="Follow-up")).to_be_disabled()


async def test_stop_cancels_the_case_and_keeps_what_was_said(console, model):
    model.script = lambda _: vote(analysis="So far so good. " * 20, gate=asyncio.Event())
    await console.ask("Take all day?")
    await expect(console.seat("CASPER")).to_contain_text("So far so good.")
    await console.button("Stop").click()

    await expect(console.outcome).to_have_text("Stopped")
    await expect(console.seat("CASPER")).to_contain_text(
        re.compile("So far so good.*No vote", re.S)
    )
    await expect(console.ruling).to_have_count(0)


async def test_enter_does_not_send_while_composing_or_with_shift(console):
    await console.box.fill("出荷すべきか")
    await console.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    await console.box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    await console.box.press("Shift+Enter")
    await expect(console.box).to_have_value("出荷すべきか\n")
    await expect(console.turns).to_have_count(0)

    await console.box.press("Enter")
    await expect(console.outcome).to_have_text("Approved")
    await expect(console.box).to_be_focused()


async def test_dropped_files_become_context_or_are_refused_by_name(console, model):
    for content, cause in [("請求".encode("shift_jis"), "not UTF-8"), (b"\n", "empty")]:
        await console.drop("notes.txt", content)
        alert = console.page.get_by_role("alert")
        await expect(alert).to_contain_text(re.compile(f"notes.txt.*{cause}"))

    context = console.page.get_by_role("textbox", name="Context")
    await console.drop("fix.diff", b"+ retries = 3")
    await expect(context).to_have_value("fix.diff:\n+ retries = 3")
    await console.drop("plan.txt", "請求の計画".encode("utf-16"))
    await expect(context).to_have_value("fix.diff:\n+ retries = 3\n\nplan.txt:\n請求の計画")
    await console.page.reload()
    await console.ask("Merge this?", until="Approved")
    assert ["+ retries = 3" in call.prompt for call in model.calls] == [True] * 3


async def test_an_image_is_attached_for_every_seat_and_can_be_saved_again(console, model):
    picture = await console.page.screenshot(clip={"x": 0, "y": 0, "width": 8, "height": 8})
    chooser = console.page.get_by_label("Attach", exact=True)
    await chooser.set_input_files(
        {"name": "fake.png", "mimeType": "image/png", "buffer": b"\0\xff"}
    )
    await expect(console.page.get_by_role("alert")).to_contain_text("fake.png")
    await chooser.set_input_files({"name": "図.png", "mimeType": "image/png", "buffer": picture})
    await console.button("Remove 図.png").wait_for()
    await console.page.reload()
    await console.ask("Is this the right colour?", until="Approved")

    assert [call.files for call in model.calls] == [[("image/png", picture)]] * 3
    assert (await console.download("図.png")).read_bytes() == picture


async def test_settings_are_kept_and_change_only_their_persona(console, model):
    model.script = lambda seen: (
        vote(reasoning="Let me see.") if seen.persona == "CASPER" else default(seen)
    )
    await console.link("Settings").click()
    casper = console.page.get_by_role("region", name="CASPER-3")
    await casper.get_by_label("Role").fill("Auditor")
    await casper.get_by_label("Description").fill("You follow the money.")
    await casper.get_by_role("combobox").select_option("anthropic:claude-haiku-5-5")
    await casper.get_by_label("Extended thinking").check()
    await casper.get_by_label("Thinking budget").fill("2048")
    await console.page.reload()
    await console.link("Ask").click()
    sent = []
    console.page.on("request", lambda request: sent.append(request.post_data_json))
    await console.ask("Buy the bigger plan?", until="Approved")

    calls = {call.persona: call for call in model.calls}
    assert "You follow the money." in calls["CASPER"].system
    assert calls["CASPER"].model == "claude-haiku-5-5"
    assert calls["CASPER"].body["thinking"]["type"] == "adaptive"
    assert calls["MELCHIOR"].model == "claude-sonnet-5-6"
    await expect(console.seat("CASPER")).to_contain_text("Auditor")
    await console.seat("CASPER").get_by_text("Reasoning").click()
    await expect(console.seat("CASPER").get_by_text("Let me see.")).to_be_visible()

    await console.link("Custom settings").click()
    await casper.get_by_role("button", name="Reset").click()
    await console.link("Ask").click()
    await console.ask("And now?", until="Approved")
    changed, reset = (body["agent_configs"] for body in sent if body)
    assert list(changed) == ["casper"]
    assert changed["casper"]["thinking_budget_tokens"] == 2048
    assert reset == {}


async def test_an_early_turn_has_its_analysis_and_loads_the_rest(visit, magi):
    magi.model.script = lambda _: vote(reasoning="Let me see.")
    for number in range(6):
        last = await magi.client.ask(f"Step {number}?", conversation_id="console-long")
    console = await visit(f"{magi.url}/#/cases/{last.case_id}")
    analyses = console.page.get_by_role("group", name="Analysis")
    await expect(analyses.filter(has_text="I weighed")).to_have_count(6 * 3)
    await expect(console.turn.locator("h2")).to_be_in_viewport()

    await console.turns.first.scroll_into_view_if_needed()
    await expect(analyses.filter(has_text="Reasoning")).to_have_count(6 * 3)
