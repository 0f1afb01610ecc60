import asyncio
import json
import re

import pytest
from playwright.async_api import expect

from testbed.scripted_model import Reply
from tests.console.driver import MARKUP
from tests.middleware.desk import by_goal, call, read, steps, todos, write

pytestmark = pytest.mark.xdist_group("console")

# A float would round it.
ACCOUNT = 9_007_199_254_740_993
EVALUATION = {
    "criteria": [{"criterion": "A report exists", "met": True, "evidence": MARKUP}],
    "percentage": 100,
    "next_steps": ["Send it"],
    "blockers": [],
}


async def test_a_task_is_given_files_watched_steered_and_continued(visit, server):
    writing = asyncio.Event()
    work = by_goal(
        Audit=steps(
            [todos("in_progress", "pending"), read("/sales.csv")],
            call("task", description=f"Total {MARKUP}"),
            Reply(
                "Now for the report, which is short.",
                calls=[write("/report.md", "Draft")],
                gate=writing,
            ),
            [write("/report.md", "Final"), todos("completed", "completed")],
            Reply("The report is **ready**."),
        ),
        Total=steps(read("/sales.csv"), Reply("It is 42.")),
    )
    server.model.script = lambda seen: Reply(json.dumps(EVALUATION)) if seen.schema else work(seen)
    console = await visit(server.url)
    page = console.page
    await page.get_by_role("radio", name="Task").check()
    await console.button("Options").click()
    await page.get_by_label("Success criteria").fill("A report exists\n\n")
    await page.get_by_label("Budget").fill("2.5")
    await console.drop("sales.csv", b"tea,42")
    await console.ask("Audit the sales")

    await expect(page.get_by_role("group", name="Activity")).to_contain_text("Now for")
    plan = console.card("Plan").get_by_role("listitem")
    await expect(plan).to_have_text(["In progress: Part 1", "To do: Part 2"])
    await expect(page.locator(".gauges")).to_contain_text(re.compile(r"0 / 2.*\$0\.\d+ / \$2\.50"))
    await console.card("Sub-agents").get_by_text(f"Total {MARKUP}").click()
    await console.card("Sub-agents").get_by_text("read_file").click()
    await expect(console.card("Sub-agents")).to_contain_text(re.compile("tea,42.*It is 42", re.S))

    await console.button("Pause").click()
    await page.get_by_label("Message to the task").fill("Use euros")
    await page.keyboard.press("Enter")
    await expect(console.turn).to_contain_text("Message from localUse euros")
    await expect(console.turn).to_contain_text("Pausing after this step")
    writing.set()
    await expect(console.outcome).to_have_text("Paused")
    await page.reload()
    await expect(console.button("/report.md")).to_be_visible()
    assert await console.flaws() == []
    await console.button("Resume").click()
    await expect(console.outcome).to_have_text("Answered")

    assert any("Use euros" in str(seen.messages) for seen in server.model.calls)
    await expect(console.turn.locator("footer strong")).to_have_text("ready")
    await expect(console.card("Evaluation")).to_contain_text(f"Met: A report exists{MARKUP}")
    assert (await console.download("/report.md")).read_text() == "Final"
    await page.get_by_label("Version of /report.md").select_option("v1")
    assert (await console.download("/report.md")).read_text() == "Draft"
    assert '"case_closed"' in (await console.download("Recording")).read_text().splitlines()[-1]

    await console.button("New task from here").click()
    await console.ask("Now shorten it", until="Answered")
    assert "Use euros" in str([seen for seen in server.model.calls if seen.tools][-1].messages)
    await expect(console.turn.get_by_role("button", name="/report.md")).to_be_visible()


async def test_calls_are_approved_one_by_one_and_a_question_is_answered(visit, server):
    server.model.script = steps(
        [call("pay", account=ACCOUNT, memo="rent"), call("pay", account=7, memo=f"\u202e{MARKUP}")],
        call("enquire", question=f"Anything else? {MARKUP}"),
    )
    console = await visit(server.url)
    await console.ask("Pay the bills", mode="Task", until="Waiting for a person")
    cards = console.card("WORKER asks to call pay")
    rent, other = cards.filter(has_text="rent"), cards.filter(has_not_text="rent")
    await expect(rent.get_by_role("definition")).to_have_text([str(ACCOUNT), '"rent"'])
    await expect(other.get_by_role("definition")).to_have_text(
        ["7", f'"U+202E{MARKUP}"'.replace('="ran"', '=\\"ran\\"')]
    )
    assert await console.flaws() == []
    await other.get_by_label("Reason").fill("Not ours")
    await other.get_by_role("button", name="Deny").click()
    await expect(other.get_by_role("status")).to_contain_text("Deniedby local")

    await console.page.goto(f"{server.url}/#/inbox")
    await expect(rent).to_contain_text(str(ACCOUNT))
    await rent.get_by_role("button", name="Approve").click()
    question = console.card("WORKER has a question")
    await expect(question).to_contain_text(f"Anything else? {MARKUP}")
    await question.get_by_label("Your answer").fill("No, thanks")
    await console.button("Answer").click()

    await console.link("Ask").click()
    await expect(console.outcome).to_have_text("Answered")
    await expect(console.turn.locator(".call .badge")).to_have_text(["Done", "Denied", "Done"])
    await console.turn.locator(".call").nth(1).click()
    await expect(console.turn).to_contain_text("Denied by local: Not ours")
    assert server.model.calls[-1].results[0].content == "No, thanks"
