"""Classifying, confirming, and coming back."""

import asyncio

import pytest

from testbed.company import agent_in, company, is_sorting, sorting
from testbed.scripted_model import Reply
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("inbox")


async def test_confirming_many_times_at_once_dispatches_once(owner):
    item = await owner.put_in("Maybe a bug: it flickers")
    assert (item["status"], item["route_to"]) == ("awaiting_confirmation", "QA")
    assert [each["id"] for each in (await owner.get("inbox"))["inputs"]] == [item["id"]]

    answers = await asyncio.gather(*(owner.confirm(item) for _ in range(5)))
    assert {answer["status"] for answer in answers} == {"confirmed"}
    await owner.settled(item)
    assert (await owner.confirm(item))["outcome"] == "completed"
    assert len(await owner.records("bugs")) == len((await owner.get("handoffs"))["handoffs"]) == 1
    path = f"intake/{item['id']}/confirm"
    assert await owner.refused("POST", path, action="discard") == (
        409,
        "It was already confirmed to QA, as product_bug",
    )
    assert (await owner.refused("POST", path, action="correct", intent="info"))[0] == 409


async def test_an_auto_case_waits_for_its_route_and_goes_where_it_is_corrected_to(owner):
    waiting = await owner.post("cases?wait=true", question="Hmm, Acme", mode="auto")
    assert (waiting["status"], waiting["waiting"]["reason"]) == ("waiting", "route")
    assert [case["status"] for case in (await owner.get("cases"))["cases"]] == ["waiting"]
    item = await owner.get(f"records/inputs/{waiting['case_id']}")
    path = f"intake/{item['id']}/confirm"
    assert "It needs an `intent`" in (await owner.refused("POST", path, action="confirm"))[1]
    status, message = await owner.refused("POST", path, action="correct", intent="a.*.>")
    assert (status, "opportunity, product_bug" in message) == (400, True)

    await owner.settled(await owner.confirm(item, "correct", intent="Opportunity"))
    result = await owner.get(f"cases/{item['id']}")
    assert (result["mode"], result["status"]) == ("task", "completed")
    assert result["usage"] == (await owner.get("spend"))["total"]
    assert len(await owner.records("leads")) == 1


async def test_discarding_cancels_the_case_and_cancelling_discards_the_input(owner):
    one, other = await owner.put_in("Maybe a note"), await owner.put_in("Maybe a task")
    await owner.confirm(one, "discard")
    await owner.post(f"cases/{other['id']}/cancel")

    for item in (one, other):
        assert (await owner.settled(item))["status"] == "discarded"
        assert (await owner.get(f"cases/{item['id']}"))["status"] == "cancelled"
    assert (await owner.get("inbox"))["inputs"] == (await owner.get("approvals"))["approvals"] == []


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Reply(status=401), "bad_key"),
        (Reply("It is a bug, I think"), "invalid_output"),
        (sorting("rm_rf"), "invalid_output"),
        (sorting("product_bug", confidence=95), "invalid_output"),
    ],
)
async def test_a_classifier_that_fails_leaves_it_to_the_person(deployment, owner, reply, code):
    deployment.model.script = lambda seen: reply

    item = await owner.put_in("A bug")
    assert (item["status"], item["intent"]) == ("awaiting_confirmation", None)
    assert item["cause"]["code"] == code


async def test_a_slow_classification_holds_up_nothing_and_throttling_is_sat_out(deployment, owner):
    gate, slow = asyncio.Event(), sorting("info").text
    replies = iter([Reply(status=429), Reply(slow, gate=gate)])
    deployment.model.script = lambda seen: next(replies) if is_sorting(seen) else company(seen)

    putting = asyncio.create_task(owner.put_in("Slow"))
    await eventually(lambda: len(deployment.model.calls) == 2)
    assert (await owner.post("cases?wait=true", question="Ship it?"))["status"] == "completed"
    assert (putting.done(), len(deployment.model.calls)) == (False, 5)
    gate.set()
    assert (await owner.settled(await putting))["outcome"] == "completed"


async def test_a_failed_handoff_comes_back_and_confirming_again_makes_no_second_record(
    deployment, owner
):
    def fails_after_storing(seen):
        return Reply(status=401) if agent_in(seen) == "PM" and seen.step else company(seen)

    deployment.model.script = fails_after_storing
    item = await owner.done("Feature: dark mode")
    assert (item["status"], item["cause"]["code"]) == ("awaiting_confirmation", "bad_key")
    [first] = await owner.records("features")
    await owner.send("PATCH", f"records/features/{first['id']}", priority="low")

    deployment.model.script = company
    item = await owner.settled(await owner.confirm(item))
    assert (item["status"], item["outcome"], item["cause"]) == ("confirmed", "completed", None)
    [feature], [todo] = await owner.records("features"), await owner.records("todos")
    assert (feature["id"], feature["priority"]) == (first["id"], "low")
    assert [h["status"] for h in (await owner.get("handoffs"))["handoffs"]] == [
        "completed",
        "failed",
    ]

    def fails_half_way(seen):
        return Reply(status=401) if seen.step == 2 else company(seen)

    deployment.model.script = fails_half_way
    todo = await owner.settled(await owner.post(f"todos/{todo['id']}/answer", action="approve"))
    assert (todo["status"], todo["cause"]["code"]) == ("open", "bad_key")
    deployment.model.script = company
    await owner.settled(await owner.post(f"todos/{todo['id']}/answer", action="approve"))
    assert (len(await owner.records("projects")), len(await owner.records("tasks"))) == (1, 3)


async def test_the_same_id_is_the_same_input_and_bad_input_is_named(owner):
    once, again = [await owner.post("intake/input", content="A note", id=owner.name) for _ in "12"]
    assert once["id"] == again["id"] == owner.name
    assert (await owner.refused("POST", "intake/input", content="B", id=owner.name))[0] == 409
    assert "empty" in (await owner.refused("POST", "intake/input", content=" \n"))[1]
    assert "unknown field" in (await owner.refused("POST", "intake/input", text="A note"))[1]
    await owner.settled(once)
    assert len(await owner.records("notes")) == 1
