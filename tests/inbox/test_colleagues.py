"""Agents that turn to their owner, to each other and to the council."""

import asyncio
import json
from dataclasses import replace
from itertools import pairwise

import pytest

from testbed.company import agent_in, call, company
from testbed.scripted_model import Reply
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("inbox")


def playing(**first_steps):
    """Each named agent makes one call, and then repeats what it got."""

    def script(seen):
        if not (step := first_steps.get(agent_in(seen))):
            return company(seen)
        return Reply(seen.results[0].content) if seen.step else step

    return script


async def test_an_agent_that_asks_its_owner_is_blocked_and_goes_on_with_the_answer(
    deployment, owner, new_owner
):
    deployment.model.script = playing(KNOWLEDGE=call("ask_person", question="Which shop?"))
    item = await owner.put_in("When do we open?")
    question = await owner.pending()
    assert (question["kind"], question["summary"]) == ("question", "Which shop?")

    await owner.post(
        "cases?wait=true", question="When do we open?", mode="auto", case_id=item["id"]
    )
    agent = await owner.agent("KNOWLEDGE")
    assert (agent["status"], agent["current"][0]["payload"]) == ("blocked", "When do we open?")
    assert (await (await new_owner()).agent("KNOWLEDGE"))["current"] == []

    async def is_let_go():
        return not (
            await deployment.bus.js.consumer_info("CASES", "tasks-KNOWLEDGE")
        ).num_ack_pending

    await eventually(is_let_go)
    await owner.post(f"inputs/{question['id']}", output="The one in Kyoto")
    assert (await owner.settled(item))["response"] == "The one in Kyoto"
    assert (await owner.agent("KNOWLEDGE"))["status"] == "idle"
    activity = (await owner.get("activity", case_id=item["id"]))["activity"]
    assert [line["type"] for line in reversed(activity)] == [
        "handoff", "task_start", "message", "blocked", "message", "unblocked", "task_end",
    ]  # fmt: skip


async def test_a_pause_stops_a_running_task_between_two_steps(deployment, owner, new_owner):
    admin, gate = await new_owner("admin"), asyncio.Event()
    deployment.model.script = lambda seen: replace(company(seen), text="On it", gate=gate)
    asked = await owner.post("cases", question="A bug", mode="task", agent="qa")
    await eventually(lambda: deployment.model.calls)
    await admin.post("agents/qa/pause")
    # Any task makes the persona service look at the pauses at once.
    deployment.model.script = company
    await owner.done("A note")
    gate.set()

    async def has_been_put_off():
        return (await deployment.bus.js.consumer_info("CASES", "tasks-QA")).num_redelivered

    await eventually(has_been_put_off)
    assert [agent_in(seen) for seen in deployment.model.calls].count("QA") == 1
    await admin.post("agents/qa/resume")
    assert (await deployment.bus.cases.until_closed(asked["case_id"])).status == "completed"
    assert len(await owner.records("bugs")) == 1


async def test_agents_ask_each_other_and_the_council(deployment, owner):
    deployment.model.script = playing(
        ORCHESTRATOR=call("ask_agent", agent="Knowledge", question="May we?"),
        KNOWLEDGE=call("consult_council", question="Is it wise?"),
    )
    item = await owner.done("Where is it")

    assert json.loads(item["response"])["verdict"] == "approved"
    handoffs = (await owner.get("handoffs", case_id=item["id"]))["handoffs"]
    assert {(h["from_agent"], h["to_agent"]) for h in handoffs if h["intent"] != "resume"} == {
        ("GATEKEEPER", "ORCHESTRATOR"),
        ("ORCHESTRATOR", "KNOWLEDGE"),
        *(("KNOWLEDGE", persona) for persona in ("MELCHIOR", "BALTHASAR", "CASPER")),
    }
    assert {h["status"] for h in handoffs} == {"completed"}


@pytest.mark.parametrize(
    ("chain", "refusal"),
    [
        (["PM", "QA", "PM"], "round in a circle: PM → QA → PM"),
        (["PM", "QA", "HUNTER", "KNOWLEDGE", "ORCHESTRATOR", "DASHBOARD"], "4 times already"),
        (["PM", "NOBODY"], "No agent nobody has started"),
    ],
)
async def test_work_cannot_go_round_for_ever(deployment, owner, chain, refusal):
    steps = {one: call("ask_agent", agent=other, question="Well") for one, other in pairwise(chain)}
    deployment.model.script = playing(**steps)

    result = await owner.post("cases?wait=true", question="Go", mode="task", agent="pm")
    assert refusal in result["response"]


async def test_work_that_is_handed_on_again_makes_no_second_record(deployment, owner):
    fails = True

    def script(seen):
        if agent_in(seen) != "PM":
            return company(seen)
        if not seen.step:
            return call("hand_on", agent="hunter", task="This is a lead")
        return Reply(status=401) if fails else Reply("HUNTER has it.")

    async def hunter_has_done(count):
        done = await owner.get("handoffs", agent="hunter", status="completed")
        return len(done["handoffs"]) == count

    deployment.model.script = script
    item = await owner.done("A feature")
    await eventually(lambda: hunter_has_done(1))
    fails = False
    await owner.confirm(item)
    await eventually(lambda: hunter_has_done(2))
    assert len(await owner.records("leads")) == 1
