"""What a user types or attaches reaches the server, or they are told why it did not."""

import re

import pytest
from playwright.async_api import expect

from magi_shared.contract.files import MAX_FILE_BYTES
from testbed.scripted_model import Reply
from tests.middleware.desk import steps, write

pytestmark = pytest.mark.xdist_group("console")


async def attach(console, **files):
    await console.page.get_by_label("Attach", exact=True).set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )


async def test_a_failed_task_is_retried_with_the_files_that_it_was_given(visit, server):
    server.model.script = steps(
        [write("/sales", "Spoilt"), write("/draft", "Half")], Reply(status=401)
    )
    console = await visit(server.url)
    await console.page.get_by_role("radio", name="Task").check()
    await attach(console, huge=b"x" * (MAX_FILE_BYTES + 1), sales=b"tea,42")
    await expect(console.page.get_by_role("alert")).to_contain_text(re.compile("huge.*16 MiB"))
    await console.ask("Audit the sales", until="Failed")

    server.model.script = lambda _: Reply("Done.")
    await console.page.reload()
    await console.button("Retry").click()
    await expect(console.turns.locator(".outcome")).to_have_text(["Failed", "Answered"])
    await expect(console.turn.locator(".files button")).to_have_text(["/sales"])
    assert (await console.download("/sales")).read_bytes() == b"tea,42"


async def test_a_file_that_does_not_reach_its_task_is_named_and_the_others_do(visit, server):
    console = await visit(server.url)
    page = console.page
    await page.get_by_role("radio", name="Task").check()
    await attach(console, forgotten=b"0")
    await console.button("Remove forgotten").wait_for()
    await page.reload()
    await expect(page.get_by_role("alert")).to_contain_text(re.compile("forgotten.*again"))

    await page.route("**/files/first", lambda route: route.abort())
    await attach(console, first=b"1", second=b"2")
    await console.ask("Add them up", until="Paused")
    await expect(console.turn.locator(".files button")).to_have_text(["/second"])
    await page.reload()
    await expect(console.turn.get_by_role("alert")).to_contain_text("first")

    await page.unroute("**/files/first")
    await page.get_by_label("Add files").set_input_files(
        [
            {"name": "back\\slash", "mimeType": "text/plain", "buffer": b"3"},
            {"name": "first", "mimeType": "text/plain", "buffer": b"1"},
        ]
    )
    await expect(console.turn.locator(".files button")).to_have_text(["/first", "/second"])
    await expect(console.turn.get_by_role("alert")).to_have_text([re.compile(r"^back\\slash")])

    await console.type(page.get_by_label("Message to the task"), "In euros")
    await page.reload()
    await console.button("Stop").click()
    await expect(console.turn).to_contain_text("before this message was sentIn euros")


async def test_files_attached_for_a_task_go_with_a_question_in_another_mode(console, model):
    await console.page.get_by_role("radio", name="Task").check()
    await attach(console, plan=b"Paint it red", blob=b"\0\1")
    await console.page.get_by_role("radio", name="Judge").check()
    await console.type(console.box, "Good plan?\n")
    await expect(console.page.get_by_role("alert")).to_contain_text("blob")
    await expect(console.turns).to_have_count(0)

    await console.button("Remove blob").click()
    await console.box.press("Enter")
    await expect(console.outcome).to_have_text("Approved")
    assert [call.prompt.count("Paint it red") for call in model.calls] == [1] * 3


async def test_an_unsent_question_outlasts_later_ones_and_joins_the_draft_when_edited(console):
    page = console.page
    await console.type(console.box, "Mine")
    await expect(page.locator(".examples button").first).to_be_disabled()
    await page.route("**/api/v1/cases", lambda route: route.abort(), times=1)
    await console.ask("Lost?", until="Not sent")
    await console.ask("Heard?", until="Approved")
    await page.reload()
    await expect(console.turns.locator(".outcome")).to_have_text(["Approved", "Not sent"])

    await console.link("New conversation").click()
    await expect(page.get_by_role("link", name="Lost?")).to_be_visible()
    await page.go_back()
    await console.type(console.box, "A draft")
    await console.button("Edit the question").click()
    await expect(console.box).to_have_value("Lost?\n\nA draft")
    await page.reload()
    await expect(console.turns.locator(".outcome")).to_have_text(["Approved"])


async def test_the_composer_says_plainly_what_the_server_would_refuse(console):
    page, alert = console.page, console.page.get_by_role("alert")
    await console.button("Ballot").click()
    for options, told in [
        ("Tea\nｔｅａ", "ｔｅａThis name is there twice"),
        ("Tea\nAbstain", "AbstainThis cannot be a name"),
        (f"Tea\n{'long ' * 20}", "at most 80 characters"),
    ]:
        await page.locator(".ballot-box textarea").fill(options)
        await console.box.fill("Which?")
        await console.box.press("Enter")
        await expect(alert).to_contain_text(told)

    await page.get_by_role("radio", name="Task").check()
    await console.button("Options").click()
    for label, text, told in [
        ("Budget", "0", "more than 0"),
        ("steps", "1.5", "whole number from 1 to 100,000"),
        ("Start from", "last@one", "a task's id"),
    ]:
        await console.type(page.get_by_label(label), text)
        await console.button(re.compile("^Options")).click()
        await console.box.press("Enter")
        await expect(alert).to_contain_text(told)
        await page.get_by_label(label).clear()
    await expect(console.turns).to_have_count(0)
