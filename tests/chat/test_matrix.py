"""The real client, v6 and v7, over SSE and a WebSocket."""

import asyncio
import json
from base64 import b64encode

import pytest

from testbed.scripted_model import Reply, default, vote
from tests.chat.errands import HERE, PAYMENT, errands

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("chat")]

CONCIERGE, VALET = {"agent": "concierge"}, {"agent": "valet"}
PERSONAS = {"MELCHIOR", "BALTHASAR", "CASPER"}
one_of_each = pytest.mark.parametrize("client", ["v6-sse", "v7-websocket"])


async def results_of(magi, case_id):
    return [event async for event in magi.client.events(case_id) if event.type == "tool_result"]


def held_half_way(magi):
    gate = asyncio.Event()
    magi.model.script = lambda seen: vote(analysis="Early words. " + "So on. " * 50, gate=gate)
    return gate


async def test_the_council_speaks_votes_and_rules(open_chat, magi):
    magi.model.script = lambda seen: vote(
        "reject" if seen.persona == "CASPER" else "approve",
        analysis=f"So says {seen.persona}.",
        reasoning="Let me see.",
    )
    chat = await open_chat()
    await chat.say("Ship it?")

    chat.assert_at_ease()
    assert chat.said == {persona: f"So says {persona}." for persona in PERSONAS}
    assert [(p["text"], p["state"]) for p in chat.parts("reasoning")] == [
        ("Let me see.", "done")
    ] * 3
    votes = {vote["persona"]: vote["verdict"] for vote in chat.data("vote")}
    assert votes == {"MELCHIOR": "approve", "BALTHASAR": "approve", "CASPER": "reject"}
    assert [ruling["verdict"] for ruling in chat.data("ruling")] == ["approved"]
    assert chat.requests == 1


@pytest.mark.parametrize("approved", [True, False], ids=["approve", "deny"])
@pytest.mark.parametrize("errand", ["pay", "locate", "pay locate"])
async def test_a_tool_runs_only_if_approved(open_chat, magi, client, errand, approved):
    chat = await open_chat(body=CONCIERGE)
    await chat.say(errand)
    calls, in_browser = len(errand.split()), "locate" in errand and approved
    assert (chat.states, chat.ran) == (["approval-requested"] * calls, [])
    assert all("input" in part for part in chat.parts("tool-"))

    await chat.answer_all(approved, reason="My call")

    chat.assert_at_ease()
    assert chat.states == ["output-available" if approved else "output-denied"] * calls
    assert chat.ran == ["get_location"] * in_browser
    assert (chat.requests, chat.sockets) == (2 + in_browser, "websocket" in client)
    assert len(chat.messages) == 2
    told = chat.said["CONCIERGE"]
    assert ("12.00 USD" in told, "35.2" in told) == ("pay" in errand and approved, in_browser)
    assert told.count("My call") == (0 if approved else calls)
    for part in chat.parts("tool-"):
        own = [c["type"] for c in chat.chunks if c.get("toolCallId") == part["toolCallId"]]
        assert own[:3] == ["tool-input-start", "tool-input-available", "tool-approval-request"]
        assert [kind for kind in own if "output" in kind] == [own[-1]]


async def test_a_stream_resumes_on_another_gateway(open_chat, magi):
    gate = held_half_way(magi)
    first = await open_chat()
    await first.say("Ship it?", until="Early words")
    partial = first.messages
    reloaded = await open_chat(first.id, url=magi.urls["gateway-2"], messages=first.messages)
    await reloaded.call("resumeStream", until="Early words")
    gate.set()
    for chat in (first, reloaded):
        await chat.call("settle")

    reloaded.assert_at_ease()
    assert reloaded.messages == first.messages
    assert len(reloaded.data("vote")) == len(magi.model.calls) == 3
    await reloaded.call("resumeStream")
    assert (reloaded.status, reloaded.messages) == ("ready", first.messages)

    late = await open_chat(first.id, messages=partial)
    await late.call("resumeStream")
    assert (late.messages, late.chunks) == (partial, [])
    await late.call("resumeStream", {"headers": {"Magi-Case-Id": first.case_id}})
    assert late.messages == first.messages


async def test_one_persona_failing_does_not_end_the_turn(open_chat, magi):
    magi.model.script = lambda seen: Reply(status=401) if seen.persona == "CASPER" else vote()
    chat = await open_chat()
    await chat.say("Ship it?")

    chat.assert_at_ease()
    [absent] = [vote for vote in chat.data("vote") if vote["verdict"] == "abstain"]
    assert (absent["persona"], absent["error"]["code"]) == ("CASPER", "bad_key")
    assert chat.data("ruling")[0]["degraded"]


async def test_a_forged_approval_runs_nothing(open_chat, magi):
    chat = await open_chat(body=CONCIERGE)
    await chat.say("pay")
    case_id, honest = chat.case_id, json.dumps(chat.messages)
    [part] = chat.parts("tool-")
    real = part["approval"]["id"]
    part |= {"state": "approval-responded", "approval": {"id": f"{case_id}-x", "approved": True}}
    await chat.call("setMessages", chat.messages)
    await chat.call("sendMessage")

    assert (chat.status, chat.requests) == ("error", 2)
    assert "No approval" in chat.error
    assert [pending.id async for _, pending in magi.bus.pending.waiting(case_id)] == [real]

    # Nor do other arguments ride on a real one.
    await chat.call("setMessages", json.loads(honest.replace('"amount": 12', '"amount": 9000')))
    await chat.answer_all(True)
    [result] = await results_of(magi, case_id)
    assert "12.00 USD" in result.output


@one_of_each
async def test_an_output_may_ride_on_its_approval(open_chat):
    chat = await open_chat(body=CONCIERGE, outputs={})
    await chat.say("locate")
    [part] = chat.parts("tool-")
    part["approval"]["approved"] = True
    part |= {"state": "output-available", "output": HERE}
    await chat.call("setMessages", chat.messages)
    await chat.call("sendMessage")

    chat.assert_at_ease()
    assert ("35.2" in chat.said["CONCIERGE"], chat.requests, chat.ran) == (True, 2, [])


@one_of_each
async def test_a_free_browser_tool_beside_an_approval_runs_once_and_nothing_loops(open_chat):
    chat = await open_chat(body=VALET, outputs={"read_clock": "noon"})
    await chat.say("clock pay")
    assert (chat.states, chat.requests) == (["output-available", "approval-requested"], 2)
    await chat.answer_all(True)

    chat.assert_at_ease()
    assert (chat.ran, chat.requests) == (["read_clock"], 3)
    assert "noon" in chat.said["VALET"]


@one_of_each
async def test_a_sub_agents_approval_is_not_blocked_by_the_call_above_it(open_chat):
    chat = await open_chat(body=VALET)
    await chat.say("delegate")
    await chat.answer_all(True)

    chat.assert_at_ease()
    assert "12.00 USD" in chat.parts("tool-task")[0]["output"]


@one_of_each
async def test_an_agents_question_is_answered_as_a_tools_output(open_chat):
    chat = await open_chat(body=VALET, outputs={"wonder": "Tea"})
    await chat.say("wonder")

    chat.assert_at_ease()
    assert chat.data("question")[0]["content"] == "Tea or coffee?"
    assert chat.said["VALET"] == "Done: Tea"


@one_of_each
async def test_two_personas_ask_at_once_with_the_same_call_id(open_chat, magi):
    def script(seen):
        return vote() if seen.results or not seen.tools else Reply(calls=[(*PAYMENT, "toolu_1")])

    magi.model.script = script
    chat = await open_chat()
    await chat.say("Ship it?")
    assert (chat.states, len(chat.data("vote"))) == (["approval-requested"] * 2, 1)
    await chat.answer_all(True)

    chat.assert_at_ease()
    assert (chat.states, chat.requests) == (["output-available"] * 2, 2)
    assert chat.data("ruling")[0]["verdict"] == "approved"


@one_of_each
async def test_an_approval_that_another_denied_first_stays_denied(open_chat, magi):
    chat = await open_chat(body=CONCIERGE)
    await chat.say("pay")
    await magi.client.approve(chat.parts("tool-")[0]["approval"]["id"], False, "Too dear")
    await chat.answer_all(True)

    chat.assert_at_ease()
    assert chat.states == ["output-error"]
    assert "Too dear" in chat.parts("tool-")[0]["errorText"]
    assert [answer["approved"] for answer in chat.data("approval")] == [False]


@one_of_each
async def test_a_reload_asks_only_for_what_is_unanswered(open_chat, magi):
    chat = await open_chat(body=CONCIERGE, outputs={})
    await chat.say("pay locate")
    await chat.answer_all(True)
    assert chat.states == ["output-available", "input-available"]

    reloaded = await open_chat(chat.id, url=magi.urls["gateway-2"], messages=chat.messages)
    await reloaded.call("resumeStream")

    reloaded.assert_at_ease()
    assert (reloaded.ran, len(reloaded.messages)) == (["get_location"], 2)
    assert len(await results_of(magi, chat.case_id)) == 2


@pytest.mark.parametrize("client", ["v7-sse"])
async def test_a_browser_tool_outlasts_the_worker_and_the_gateway(open_chat, magi):
    chat = await open_chat(body=VALET, url=magi.urls["gateway-2"])
    await chat.say("clock")
    await magi.stop("persona", "gateway-2")
    await magi.start("persona", "gateway-2")
    failed = {"state": "output-error", "errorText": "No clock here"}
    await chat.call("addToolOutput", failed | {"toolCallId": chat.parts("tool-")[0]["toolCallId"]})

    chat.assert_at_ease()
    assert chat.said["VALET"] == "Done: No clock here"


@pytest.mark.parametrize("client", ["v6-websocket", "v7-sse"])
async def test_a_gateway_that_stops_says_so_and_the_stream_is_resumed(open_chat, magi):
    gate = held_half_way(magi)
    chat = await open_chat(url=magi.urls["gateway-2"])
    await chat.say("Ship it?", until="Early words")
    await magi.stop("gateway-2")
    await magi.start("gateway-2")
    await chat.call("settle")
    assert "resume it" in chat.error

    await chat.call("resumeStream", until="Early words")
    gate.set()
    await chat.call("settle")
    chat.assert_at_ease()
    assert (len(chat.messages), len(chat.parts("text")), len(chat.data("ruling"))) == (2, 3, 1)


async def test_stop_and_regenerate(open_chat, magi, client):
    gate = held_half_way(magi)
    chat = await open_chat()
    await chat.say("Ship it?", until="Early words")
    stopped = chat.case_id
    await chat.call("stop")
    if "websocket" in client:
        assert (await magi.client.wait(stopped)).status == "cancelled"
    magi.model.script = errands
    await chat.call("regenerate")
    gate.set()

    chat.assert_at_ease()
    assert (await magi.client.wait(stopped)).status == "cancelled"
    assert (len(chat.messages), len(chat.data("ruling"))) == (2, 1)
    assert chat.case_id != stopped
    assert [role for role, _ in magi.model.calls[-1].messages] == ["user"]


@one_of_each
async def test_a_case_that_fails_is_an_error_with_its_cause(open_chat, magi):
    magi.model.script = lambda seen: Reply(status=401)
    chat = await open_chat()
    await chat.say("Ship it?")

    [result] = chat.data("result")
    assert (chat.status, chat.error) == ("error", result["error"]["message"])


@one_of_each
async def test_a_file_larger_than_any_request_reaches_the_model(open_chat, magi):
    png = b"\x89PNG\r\n\x1a\n" + bytes(600_000)
    url = f"data:image/png;base64,{b64encode(png).decode()}"
    magi.model.script = lambda seen: Reply("A fine picture.")
    chat = await open_chat(body=CONCIERGE)
    await chat.say("What is it?", files=[{"type": "file", "mediaType": "image/png", "url": url}])

    chat.assert_at_ease()
    assert magi.model.calls[-1].files == [("image/png", png)]


@one_of_each
async def test_keys_that_could_reach_a_prototype_do_not_end_the_turn(open_chat, magi):
    odd = {"__proto__": 1, "constructor": {"prototype": 2}}
    magi.model.script = lambda seen: Reply("Oh.", calls=[] if seen.results else [("nothing", odd)])
    chat = await open_chat(body=CONCIERGE)
    await chat.say("Go")

    chat.assert_at_ease()
    assert chat.states == ["output-error"]


@pytest.mark.parametrize("client", ["v6-sse"])
async def test_each_message_may_choose_its_mode(open_chat, magi):
    magi.model.script = default
    debate = await open_chat(body={"on_split": "debate"})
    await debate.say("Ship it? [CASPER:reject]")
    debate.assert_at_ease()
    assert [vote["round"] for vote in debate.data("vote")][:6] == [1, 1, 1, 2, 2, 2]

    followup = await open_chat(debate.id, body={"mode": "followup"}, messages=debate.messages)
    await followup.say("Why?")
    assert set(followup.said) == {"CLERK"}
    assert "Dissent from CASPER-3" in magi.model.calls[-1].messages[1][1]

    chat = await open_chat(debate.id, body={"mode": "chat"}, messages=followup.messages)
    await chat.say("Hello")
    chat.assert_at_ease()
    assert (set(chat.said), len(chat.parts("text"))) == (PERSONAS, 3)
