"""Promise 5: a tool that needs approval never runs without it, and never twice for one."""

import asyncio
import json
import sys
from pathlib import Path

import pytest

from magi import Client, MagiError
from testbed.deployment import deployed
from testbed.scripted_model import Reply, vote
from testbed.sockets import socket_to
from tests.gateway.test_access import ADMIN, holding, new_key
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("approvals")

AGENTS = Path(__file__).parent / "agents"
SERVICES = ("gatekeeper", "persona", "judge", "gateway")


@pytest.fixture(scope="module")
async def running():
    async with deployed(*SERVICES, agents=AGENTS, task_concurrency=1) as magi:
        yield magi


@pytest.fixture
def magi(running):
    yield running
    assert not running.model.objections


@pytest.fixture
def bank(running):
    sys.modules["bank"].RAN.clear()
    return sys.modules["bank"]


def teller(*steps, votes=()):
    """Makes each step's calls, and then answers with what the last of them gave."""

    def script(seen):
        if seen.schema:
            verdict = dict(votes).get(seen.persona, "approve")
            return Reply(status=401) if verdict == "abstain" else vote(verdict)
        if seen.step < len(steps):
            return Reply(calls=steps[seen.step])
        return Reply(json.dumps([result.content for result in seen.results]))

    return script


async def start(magi, *steps, agent="teller", votes=(), client=None, **fields):
    magi.model.script = teller(*steps, votes=votes)
    return await (client or magi.client).ask("Settle up", mode="task", agent=agent, **fields)


async def waiting(magi, case_id, **options):
    found = await magi.http.get("/api/v1/approvals", params={"case_id": case_id}, **options)
    return found.json()["approvals"]


async def results(magi, case_id):
    return json.loads((await magi.client.wait(case_id)).response)


async def test_a_tool_streams_progress_and_its_failures_go_back_to_the_model(magi, bank):
    calls = [("balance", {}), ("broken", {}), ("slow", {}), ("close_account", {}), ("nope", {})]
    case = await start(magi, [*calls, ("balance", {"extra": 1}), ("balance", "{oops")])
    said = json.loads(case.response)
    expected = ['{"usd":7}', "KeyError", "Given up", "Denied", "no tool", "'extra'", "not be read"]
    assert all(part in result for part, result in zip(expected, said, strict=True))
    assert not bank.RAN
    events = [event async for event in magi.client.events(case.case_id)]
    first = next(event.tool_use_id for event in events if event.type == "tool_use")
    of_first = [e.type for e in events if getattr(e, "tool_use_id", None) == first]
    assert of_first == ["tool_use", "tool_stream", "tool_result"]


async def test_the_first_of_racing_answers_wins_and_the_call_runs_once(magi, bank):
    case = await start(magi, [("pay", {"to": "ann", "amount": 5})])
    assert (case.status, case.waiting.reason) == ("waiting", "approval")
    [pending] = await waiting(magi, case.case_id)
    assert (pending["tool"], pending["input"]) == ("pay", {"to": "ann", "amount": 5})
    assert not bank.RAN

    path = f"/api/v1/approvals/{pending['id']}"
    for loose in ({"approved": "yes"}, {}, {"approved": True, "input": {"amount": 500}}):
        assert (await magi.http.post(path, json=loose)).status_code == 400
    racing = (magi.http.post(path, json={"approved": True, "reason": why}) for why in "abcd")
    answers = await asyncio.gather(*racing)
    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    assert await results(magi, case.case_id) == ["paid ann"]
    assert bank.RAN == [("ann", 5)]
    assert not await waiting(magi, case.case_id)


async def test_parallel_calls_are_approved_one_by_one_on_the_socket(magi, bank):
    case = await start(magi, [("pay", {"to": "ann"}), ("pay", {"to": "bob"})])
    ids = {each["input"]["to"]: each["id"] for each in await waiting(magi, case.case_id)}
    async with socket_to(magi.url) as socket:
        await socket.send("subscribe", case_id=case.case_id)
        await socket.send("approval", approval_id=ids["bob"], approved=True)
        seen = await socket.until("waiting", times=2)
        assert bank.RAN == [("bob", 1)]
        await socket.send("approval", approval_id=ids["ann"], approved=False, reason="Not her")
        seen += await socket.until("case_closed")
    denied, paid = json.loads(seen[-1]["data"]["response"])
    assert ("Not her" in denied, paid, bank.RAN) == (True, "paid bob", [("bob", 1)])
    for type in ("tool_use", "approval_request", "approval_response", "tool_result"):
        assert sum(event["type"] == type for event in seen) == 2


async def test_an_approval_covers_one_call_and_a_denial_starts_no_loop(magi, bank):
    case = await start(magi, *[[("pay", {"to": "ann"})]] * 5)
    asked = 0
    async for event in magi.client.events(case.case_id):
        if event.type == "approval_request":
            asked += 1
            await magi.client.approve(event.approval_id, approved=asked == 1)
    assert (asked, bank.RAN) == (2, [("ann", 1)])
    assert "refused before" in event.result.response


async def test_a_wait_holds_no_worker_and_outlives_a_restart(magi, bank):
    first = await start(magi, [("pay", {"to": "ann"})])
    # There is one slot for tasks, so this one can wait only if the first has let go of it.
    second = await start(magi, [("pay", {"to": "ann"})])
    await magi.stop()
    await magi.start(*SERVICES)
    [approval], [void] = [await waiting(magi, case.case_id) for case in (first, second)]
    await magi.client.cancel(second.case_id)
    with pytest.raises(MagiError, match="has closed"):
        await magi.client.approve(void["id"], True)
    await magi.client.approve(approval["id"], True)
    assert await results(magi, first.case_id) == ["paid ann"]
    assert bank.RAN == [("ann", 1)]


async def test_a_call_cut_short_is_reported_as_unknown_and_not_run_again(magi, bank):
    bank.GATES["cut"] = asyncio.Event()
    case = await start(magi, [("pay", {"to": "cut"})])
    await magi.client.approve((await waiting(magi, case.case_id))[0]["id"], True)
    await eventually(lambda: bank.RAN)
    await magi.stop("persona")
    await magi.start("persona")
    [said] = await results(magi, case.case_id)
    assert "unknown" in said
    assert bank.RAN == [("cut", 1)]


async def test_an_approval_that_expires_is_denied(magi, bank):
    case = await start(magi, [("pay", {"to": "ann"})], agent="hasty")
    [said] = await results(magi, case.case_id)
    assert "Nobody answered in time" in said
    assert not bank.RAN


@pytest.mark.parametrize(
    ("votes", "outcome"),
    [
        ({}, "wired"),
        (dict.fromkeys(["MELCHIOR", "BALTHASAR", "CASPER"], "reject"), "(council) said no"),
        ({"CASPER": "reject"}, None),
        ({"CASPER": "abstain"}, None),
    ],
)
async def test_the_council_decides_only_when_it_is_of_one_mind(magi, bank, votes, outcome):
    case = await start(magi, [("wire", {"to": "zed"})], votes=votes)
    assert all('"to": "zed"' in seen.prompt for seen in magi.model.calls[-3:] if seen.schema)
    if outcome:
        assert outcome in case.response
    else:
        [pending] = await waiting(magi, case.case_id)
        assert (
            await magi.client.result(pending["linked_case_id"])
        ).final.council.name == "tool-guard"
    assert ([] if votes else [("zed", None)]) == bank.RAN


async def test_cancelling_a_task_stops_the_case_that_it_waits_for(magi):
    never = asyncio.Event()
    wire = teller([("wire", {"to": "zed"})])
    magi.model.script = lambda seen: vote(gate=never) if seen.schema else wire(seen)
    case_id = await magi.client.submit("Settle up", mode="task", agent="teller")
    async for event in magi.client.events(case_id):
        if event.type == "input_request":
            linked = event.linked_case_id
            await magi.client.cancel(case_id)
    assert (await magi.client.wait(linked)).status == "cancelled"
    never.set()


async def test_an_agent_goes_on_with_a_persons_answer(magi):
    case = await start(magi, [("ask_owner", {"question": "Which account?"})])
    [question] = await waiting(magi, case.case_id)
    assert (question["kind"], question["summary"]) == ("question", "Which account?")
    with pytest.raises(MagiError, match="No approval"):
        await magi.client.approve(question["id"], True)
    await magi.http.post(f"/api/v1/inputs/{question['id']}", json={"output": "Savings"})
    assert await results(magi, case.case_id) == ["Savings"]


async def test_a_persona_uses_tools_before_it_votes_and_the_others_do_not_wait_for_it(magi):
    def script(seen):
        if seen.tools and not seen.step:
            return Reply(calls=[("balance", {}), ("pay", {"to": "ann"})])
        return vote("reject", rationale=" ".join(result.content for result in seen.results) or "No")

    magi.model.script = script
    case = await magi.client.ask("Can we afford it?")
    assert case.status == "waiting"
    await magi.client.approve((await waiting(magi, case.case_id))[0]["id"], True)
    result = await magi.client.wait(case.case_id)
    assert (result.final.verdict, result.casper.reasoning) == ("rejected", '{"usd":7} paid ann')


async def test_only_an_approver_approves_and_reads_only_what_waits(deploy):
    magi = await deploy(*SERVICES, agents=AGENTS, bootstrap_key=ADMIN)
    keys = [await new_key(magi, *each) for each in (["own"], ["other"], ["boss", "approve"])]
    own, other, boss = (Client(magi.url, api_key=key["key"]) for key in keys)
    async with own, other, boss:
        done = await start(magi, client=own)
        case = await start(magi, [("pay", {"to": "ann"})], client=own)
        lists = [await waiting(magi, case.case_id, headers=holding(key["key"])) for key in keys]
        assert list(map(len, lists)) == [1, 0, 1]
        for refused, code in (
            (own.approve(lists[0][0]["id"], True), "forbidden"),
            (own.rule(case.case_id, "approve", "Mine"), "forbidden"),
            (other.result(case.case_id), "not_found"),
            (boss.result(done.case_id), "not_found"),
            (boss.cancel(case.case_id), "forbidden"),
        ):
            with pytest.raises(MagiError) as error:
                await refused
            assert error.value.code == code
        async for event in boss.events(case.case_id):
            if event.type == "approval_request":
                await boss.approve(event.approval_id, True)
        assert event.result.status == "completed"
