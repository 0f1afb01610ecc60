"""A person's edits, deletions, retries and changes of route, and what follows from each."""

import asyncio

import pytest

from testbed.company import agent_in, company
from testbed.scripted_model import Reply
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("inbox")


async def proposed(owner):
    """The path of a feature that PM has written, and the path that answers its review."""
    await owner.done("Feature: tags")
    [todo] = await owner.records("todos", status="open")
    return f"records/features/{todo['about']}", f"todos/{todo['id']}/answer"


def held_at(gate, agent, step=0):
    def script(seen):
        reply = company(seen)
        held = (agent_in(seen), seen.step) == (agent, step)
        return Reply(reply.text, calls=reply.calls, gate=gate) if held else reply

    return script


async def test_a_revision_keeps_what_a_person_edited_and_shows_what_it_would_have_put(owner):
    path, answer = await proposed(owner)
    await owner.send("PATCH", path, priority="low", acceptance_criteria=["Mine"])

    for comment in ("Dates are ISO", "Times are UTC"):
        await owner.settled(await owner.post(answer, action="send_back", comment=comment))
        feature, [todo] = await owner.get(path), await owner.records("todos", status="open")
        assert (feature["priority"], feature["acceptance_criteria"]) == ("low", [comment, "Mine"])
        assert "priority: high" in todo["detail"]
        answer = f"todos/{todo['id']}/answer"


async def test_a_feature_approved_during_its_revision_stays_approved(deployment, owner):
    path, answer = await proposed(owner)
    deployment.model.script = held_at(gate := asyncio.Event(), "PM")
    todo = await owner.post(answer, action="send_back", comment="Shorter")
    await eventually(lambda: owner.records("features", status="sent_back"))
    await owner.send("PATCH", path, status="approved")
    gate.set()

    await owner.settled(todo)
    assert (await owner.get(path))["status"] == "approved"
    assert await owner.records("todos", status="open") == []
    await owner.settled(*await owner.records("todos", status="approved"))
    assert len(await owner.records("projects")) == 1


async def test_a_features_status_answers_its_review_and_hands_it_on_once(owner):
    path, _ = await proposed(owner)
    await owner.send("PATCH", path, status="rejected")
    assert [todo["status"] for todo in await owner.records("todos")] == ["rejected"]

    for status in ("approved", "proposed", "approved"):
        await owner.send("PATCH", path, status=status)
    await owner.settled(*await owner.records("todos", status="approved"))
    assert len(await owner.records("projects")) == 1

    draft = {"problem": "", "user_stories": [], "acceptance_criteria": [], "effort": "small"}
    own = await owner.post("records/features", title="Mine", priority="low", **draft)
    await owner.send("PATCH", f"records/features/{own['id']}", status="approved")
    await owner.settled(*await owner.records("todos", about=own["id"]))
    assert len(await owner.records("projects", about=own["id"])) == 1


async def test_a_deleted_feature_cannot_be_approved(deployment, owner):
    path, answer = await proposed(owner)
    await owner.send("DELETE", path)
    assert (await owner.refused("POST", answer, action="approve"))[0] == 404

    # As the first release left it, with its review still open.
    path, answer = await proposed(owner)
    items = deployment.bus.items
    await items.remove(await items.owned(owner.name, path.rpartition("/")[2]))
    status, message = await owner.refused("POST", answer, action="approve")
    assert (status, "has been deleted" in message) == (409, True)
    assert (await owner.post(answer, action="reject"))["status"] == "rejected"


async def test_rerouting_withdraws_what_was_made_unless_someone_has_built_on_it(owner):
    item = await owner.done("Feature: the wifi password is 1234")
    once, again = [await owner.confirm(item, "reroute", intent="info") for _ in "12"]
    assert once["handed_as"] == again["handed_as"] != item["handed_as"]
    assert (await owner.settled(item))["response"] == "Noted."
    found = [len(await owner.records(kinds)) for kinds in ("features", "todos", "notes")]
    assert found == [0, 0, 1]

    item = await owner.done("Project: Apollo")
    task, *_ = await owner.records("tasks")
    await owner.send("PATCH", f"records/tasks/{task['id']}", status="doing")
    await owner.settled(await owner.confirm(item, "reroute", intent="info"))
    assert [each["id"] for each in await owner.records("tasks")] == [task["id"]]
    assert [each["id"] for each in await owner.records("projects")] == [task["about"]]
    control = {"action": "reroute", "intent": "control"}
    assert (await owner.refused("POST", f"intake/{item['id']}/confirm", **control))[0] == 403


async def test_rerouting_stops_the_agent_that_is_still_at_work(deployment, owner):
    deployment.model.script = held_at(gate := asyncio.Event(), "QA", step=2)
    item = await owner.put_in("Bug: lunch is at noon")
    await eventually(lambda: owner.records("bugs"))

    await owner.settled(await owner.confirm(item, "reroute", intent="info"))
    gate.set()
    assert (await owner.get(f"cases/{item['id']}"))["status"] == "cancelled"
    assert (await owner.records("bugs"), len(await owner.records("notes"))) == ([], 1)


@pytest.mark.slow
async def test_retrying_a_case_answers_its_card_and_makes_nothing_twice(deployment, owner):
    _, answer = await proposed(owner)
    deployment.model.script = lambda seen: Reply(status=401) if seen.step == 2 else company(seen)
    bug, todo = await owner.put_in("Bug: it hangs"), await owner.post(answer, action="approve")
    for item in (bug, todo):
        assert (await owner.settled(item))["cause"]["code"] == "bad_key"

    deployment.model.script = company
    for item in (bug, todo):
        path = f"cases/{item['handed_as']}/retry"
        once, twice = await asyncio.gather(owner.post(path), owner.post(path))
        assert once["handed_as"] == twice["handed_as"] != item["handed_as"]
        assert (await owner.get(f"cases/{once['handed_as']}"))["mode"] == "task"
        assert (await owner.settled(item))["outcome"] == "completed"
        assert (await owner.post(path))["handed_as"] == once["handed_as"]
    assert (await owner.get("waiting"))["items"] == []
    assert [len(await owner.records(kinds)) for kinds in ("bugs", "projects")] == [1, 1]

    plain = await owner.post("cases?wait=true", question="Ship it?")
    assert (await owner.refused("POST", f"cases/{plain['case_id']}/retry"))[0] == 404


async def test_the_history_says_what_a_task_waits_for(new_owner):
    admin = await new_owner("admin")
    task = await admin.post("cases?wait=true", question="Resume qa", mode="task", agent="system")
    [listed] = (await admin.get("cases", conversation_id=task["conversation_id"]))["cases"]
    assert (listed["status"], listed["waits_for"]) == ("running", "approval")
    await admin.post(f"cases/{task['case_id']}/cancel")
