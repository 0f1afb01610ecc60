"""Each intent, from the typed words to its record."""

import json

import pytest

from testbed.company import agent_in, call, company, is_sorting
from testbed.scripted_model import Reply
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("inbox")


async def test_a_feature_goes_from_pm_through_the_owner_to_tasks(deployment, owner):
    item = await owner.put_in("Feature for Acme: CSV export")
    assert (item["status"], item["intent"], item["route_to"]) == (
        "dispatched",
        "product_feature",
        "PM",
    )
    assert (item["confidence"], item["entities"]["customer"]) == (0.95, "Acme")
    assert "FEAT-" in (await owner.settled(item))["response"]

    [todo] = (await owner.get("inbox"))["todos"]
    answer = f"todos/{todo['id']}/answer"
    assert (await owner.refused("POST", answer, action="send back"))[0] == 400
    await owner.settled(await owner.post(answer, action="Send back", comment="Dates are ISO"))
    [feature] = await owner.records("features")
    assert (feature["status"], feature["acceptance_criteria"][-1]) == ("proposed", "Dates are ISO")
    assert (await owner.refused("POST", answer, action="approve"))[0] == 409

    [todo] = (await owner.get("inbox"))["todos"]
    todo = await owner.settled(await owner.post(f"todos/{todo['id']}/answer", action="approve"))
    [project] = await owner.records("projects", about=feature["id"])
    tasks = await owner.records("tasks", about=project["id"])
    assert [task["title"] for task in tasks] == ["Test it", "Build it", "Design it"]
    assert (await owner.get(f"records/features/{feature['id']}"))["status"] == "approved"
    assert (await owner.get("inbox"))["todos"] == []

    handoffs = (await owner.get("handoffs", case_id=todo["case_id"]))["handoffs"]
    assert [(h["from_agent"], h["to_agent"], h["intent"], h["status"]) for h in handoffs] == [
        ("PM", "ORCHESTRATOR", "feature_approved", "completed"),
        ("GATEKEEPER", "PM", "feature_sent_back", "completed"),
    ]
    assert handoffs[0]["created"] <= handoffs[0]["started"] <= handoffs[0]["ended"]
    assert feature["id"] in handoffs[0]["payload"]
    assert handoffs[0]["result"] == "I made a project with three tasks."
    assert not deployment.model.objections


async def test_a_rejected_feature_goes_no_further(owner):
    await owner.done("Feature: confetti")
    [todo] = await owner.records("todos")
    todo = await owner.post(f"todos/{todo['id']}/answer", action="reject")

    await eventually(lambda: owner.records("features", status="rejected"))
    assert (todo["status"], todo["handed_as"]) == ("rejected", None)


async def test_a_bug_is_filed_and_linked_to_the_one_most_like_it(owner):
    await owner.done("Bug: exporting invoices crashes")
    await owner.done("Bug: the logo is blurred")
    await owner.done("Bug: the invoice export crashed")

    again, _, first = await owner.records("bugs")
    assert (again["severity"], again["duplicates"], again["by"]) == ("high", [first["id"]], "QA")
    assert again["test_cases"] == ["Pressing the button shows no error"]


async def test_a_lead_has_its_unknowns_marked_and_is_in_the_report(owner):
    await owner.done("Lead: Acme wants a quote")
    [lead] = await owner.records("leads")
    assert lead["unknowns"] == [
        "metrics", "economic_buyer", "decision_criteria", "decision_process", "champion",
    ]  # fmt: skip

    report = await owner.done("Give me a report")
    figures, agents, spend = map(json.loads, report["response"].splitlines())
    assert figures["pipeline"] == [{"status": "new", "currency": "USD", "leads": 1, "amount": 12e3}]
    assert figures["counts"]["lead"]["new"] == 1
    assert {a["name"]: a["status"] for a in agents}["DASHBOARD"] == "working"
    assert {"GATEKEEPER", "HUNTER"} <= set(spend["by_agent"])


async def test_projects_and_tasks_are_kept_and_their_status_is_told_from_them(owner):
    await owner.done("New project: Apollo")
    await owner.done("Task: renew the domain")
    alone, last, *_ = await owner.records("tasks")
    assert (alone["title"], alone["about"]) == ("renew the domain", None)
    await owner.send("PATCH", f"records/tasks/{last['id']}", status="Done")

    asked = await owner.done("Where is Apollo?")
    assert (asked["intent"], asked["response"]) == ("project_status", "1 of 3 tasks are done.")


async def test_a_question_is_answered_from_its_owners_notes_and_rulings(owner, new_owner):
    await owner.done("Note: 倉庫の暗証番号は4471です")
    ruled = await owner.done("Should we lease vans")
    assert (ruled["route_to"], ruled["response"][:8]) == ("COUNCIL", "Approved")
    assert (await owner.get(f"cases/{ruled['id']}"))["final"]["verdict"] == "approved"
    [note] = await owner.records("notes")

    assert f"[{note['id']}]" in (await owner.done("暗証番号を教えて?"))["response"]
    assert f"[case {ruled['id']}]" in (await owner.done("Vans?"))["response"]
    assert (await (await new_owner()).done("暗証番号, vans?"))["response"] == "I do not know."


async def test_an_answer_may_not_cite_what_it_was_never_shown(deployment, owner):
    deployment.model.script = lambda s: (
        company(s) if is_sorting(s) else Reply("Yes [NOTE-0BADF00D].")
    )

    item = await owner.done("Is the shop open?")
    assert (item["status"], item["cause"]["code"]) == ("awaiting_confirmation", "invalid_output")
    assert "No tool has shown you NOTE-0BADF00D" in deployment.model.calls[-1].prompt


async def test_an_agent_that_stores_nothing_is_reminded_and_bad_arguments_are_explained(
    deployment, owner
):
    def forgetful(seen):
        if agent_in(seen) != "QA":
            return company(seen)
        bug = {"title": "Slow", "severity": "Low", "steps": [], "test_cases": []}
        return [
            Reply("Filed!"),
            call("file_bug", **bug, duplicates=["BUG-00000000"]),
            Reply(calls=[("file_bug", bug), ("file_bug", bug | {"title": "Ugly"})]),
            Reply("Now they are filed."),
        ][seen.step]

    deployment.model.script = forgetful
    await owner.done("Two bugs")
    assert "There is no bug 'BUG-00000000'" in deployment.model.calls[-2].results[0].content
    assert {bug["title"] for bug in await owner.records("bugs")} == {"Slow", "Ugly"}


async def test_control_takes_an_admin_and_a_confirmation(owner, new_owner):
    admin = await new_owner("admin")
    theirs, item = await owner.put_in("Pause hunter"), await admin.put_in("Pause hunter")
    assert (item["status"], item["route_to"]) == ("awaiting_confirmation", "SYSTEM")
    assert (await owner.refused("POST", f"intake/{theirs['id']}/confirm", action="confirm"))[
        0
    ] == 403
    direct = await owner.post("cases?wait=true", question="Pause qa", mode="task", agent="system")
    assert "admin key" in direct["error"]["message"]
    assert (await owner.refused("POST", "agents/qa/pause"))[0] == 403
    await owner.confirm(theirs, "discard")

    assert (await admin.settled(await admin.confirm(item)))["response"] == "HUNTER is paused."
    lead = await owner.put_in("Lead: Acme")

    async def held():
        return (agent := await owner.agent("HUNTER"))["queued"] and agent

    hunter = await eventually(held)
    assert (hunter["status"], hunter["paused"]) == ("blocked", True)

    # Given straight to the agent, it has not been confirmed yet.
    asked = await admin.post(
        "cases?wait=true", question="Resume hunter", mode="task", agent="system"
    )
    assert (asked["waiting"]["reason"], await owner.records("leads")) == ("approval", [])
    [approval] = (await admin.get("approvals", case_id=asked["case_id"]))["approvals"]
    await admin.post(f"approvals/{approval['id']}", approved=True)
    assert (await owner.settled(lead))["outcome"] == "completed"
    activity = (await owner.get("activity", agent="hunter"))["activity"]
    assert [line["type"] for line in reversed(activity)] == [
        "status_change", "handoff", "status_change", "task_start", "milestone", "task_end",
    ]  # fmt: skip
