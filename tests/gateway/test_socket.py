import asyncio
import json

import pytest
from websockets.exceptions import ConnectionClosed

from testbed.scripted_model import vote
from testbed.sockets import socket_to


def events_in(frames):
    return [frame for frame in frames if "seq" in frame]


async def stored(magi, case_id):
    return [event.seq async for event in magi.client.events(case_id)]


async def test_plain_text_is_asked_and_streamed_to_its_close(magi):
    async with socket_to(magi.url) as socket:
        await socket.connection.send("Ship it? [CASPER:reject]")
        ack, *events = await socket.until("case_closed")

    assert ack == {"type": "ack", "ref": None, "case_id": events[0]["case_id"]}
    assert events[0]["request"]["question"] == "Ship it? [CASPER:reject]"
    assert [event["seq"] for event in events] == sorted({event["seq"] for event in events})
    assert [event["type"] for event in events[-2:]] == ["final", "case_closed"]
    for agent in ("MELCHIOR", "BALTHASAR", "CASPER"):
        own = [event for event in events if event.get("agent") == agent]
        kinds = list(dict.fromkeys(event["type"] for event in own))
        assert kinds == ["agent_start", "thinking", "verdict", "agent_complete"]
        assert {event["round"] for event in own} == {1}
        text = "".join(event["content"] for event in own if event["type"] == "thinking")
        assert text == json.loads(vote().text)["analysis"]
    handoffs = [event for event in events if event["type"] == "handoff"]
    assert [len(handoff["id"].removeprefix("HO-")) for handoff in handoffs] == [8] * 3
    assert events[-1]["data"]["final"]["vote_count"] == {"approve": 2, "reject": 1, "abstain": 0}


async def test_many_cases_share_one_socket(magi):
    async with socket_to(magi.url) as socket:
        for ref in range(10):
            await socket.send("ask", ref=ref, question=f"Question {ref}")
        frames = await socket.until("case_closed", times=10)

    asked = {frame["case_id"]: frame["ref"] for frame in frames if frame["type"] == "ack"}
    for case_id, ref in asked.items():
        own = [frame for frame in events_in(frames) if frame["case_id"] == case_id]
        assert own[-1]["data"]["question"] == f"Question {ref}"
        assert [event["seq"] for event in own] == await stored(magi, case_id)


async def test_resuming_from_any_event_gives_exactly_the_rest(magi):
    case_id = (await magi.client.ask("Ship it?")).case_id
    whole = await stored(magi, case_id)
    async with socket_to(magi.url) as socket:
        for at, after in enumerate([0, *whole[:-1]]):
            await socket.send("subscribe", case_id=case_id, after=after)
            assert [e["seq"] for e in events_in(await socket.until("case_closed"))] == whole[at:]


async def test_subscribing_past_the_end_repeats_the_close(magi):
    case_id = (await magi.client.ask("Ship it?")).case_id
    last = (await stored(magi, case_id))[-1]
    async with socket_to(magi.url) as socket:
        for after in (last, last + 10_000):
            await socket.send("subscribe", case_id=case_id, after=after)
            assert [e["seq"] for e in events_in(await socket.until("case_closed"))] == [last]


async def test_a_case_goes_on_without_its_socket_and_resumes_on_another_gateway(deploy):
    magi = await deploy()
    await magi.start("gateway-2")
    gate = asyncio.Event()
    magi.model.script = lambda _: vote(gate=gate)
    async with socket_to(magi.url) as socket:
        await socket.send("ask", question="Ship it?", case_id="roaming")
        before = events_in(await socket.until("thinking"))
    async with socket_to(magi.urls["gateway-2"]) as socket:
        await socket.send("subscribe", case_id="roaming", after=before[-1]["seq"])
        await socket.until("ack")
        gate.set()
        after = await socket.until("case_closed")

    assert [event["seq"] for event in before + after] == await stored(magi, "roaming")


@pytest.mark.parametrize("order", [("*", "case"), ("case", "*"), ("case", "case")])
async def test_overlapping_subscriptions_deliver_once(magi, order):
    gate = asyncio.Event()
    magi.model.script = lambda _: vote(gate=gate)
    start = await magi.bus.log.head()
    case_id = await magi.client.submit("Ship it?")
    async with socket_to(magi.url) as socket:
        await socket.send("subscribe", case_id=order[0].replace("case", case_id), after=start)
        frames = await socket.until("thinking")
        await socket.send("subscribe", case_id=order[1].replace("case", case_id), after=start)
        frames += await socket.until("ack")
        gate.set()
        frames += await socket.until("case_closed")

    own = [frame["seq"] for frame in events_in(frames) if frame["case_id"] == case_id]
    assert own == await stored(magi, case_id)


async def test_every_case_is_live_only_until_unsubscribed(magi):
    await magi.client.ask("Before")
    async with socket_to(magi.url) as socket:
        await socket.send("subscribe", case_id="*")
        await socket.until("ack")
        during = await magi.client.ask("During")
        assert {frame["case_id"] for frame in await socket.until("case_closed")} == {during.case_id}
        await socket.send("unsubscribe", case_id="*")
        await socket.until("ack")
        await magi.client.ask("After")
        await socket.send("unsubscribe", case_id="*", ref="last")
        assert (await socket.receive())["ref"] == "last"


@pytest.mark.parametrize(
    ("frame", "code", "names"),
    [
        ("", "invalid_request", "empty"),
        ('{"type": "ask", "question": "Go?", "rul": "unanimous"}', "invalid_request", "'rul'"),
        ('{"type": "dance"}', "invalid_request", "'dance'"),
        ('{"type": ["ask"]}', "invalid_request", "frame type"),
        ('{"type": "ask", "question": "Go?"', "invalid_request", "JSON"),
        ('{"type": "subscribe", "case_id": "a.>"}', "not_found", "'a.>'"),
        ('{"type": "subscribe", "case_id": "a", "after": -1}', "invalid_request", "'after'"),
        ('{"type": "cancel", "case_id": "*"}', "not_found", "'*'"),
        ('{"question": "Go?", "ref": {}}', "invalid_request", "'ref'"),
        (b"\xff\xfe", "invalid_request", "UTF-8"),
        pytest.param("[" * 100_000, "invalid_request", "nested", id="deep"),
        pytest.param("x" * 600_000, "too_large", "512 KiB", id="large"),
    ],
)
async def test_a_bad_frame_is_answered_and_the_socket_stays_open(magi, frame, code, names):
    async with socket_to(magi.url) as socket:
        await socket.connection.send(frame)
        answer = await socket.receive()
        await socket.send("unsubscribe", case_id="*", ref=1)
        assert (await socket.receive())["ref"] == 1

    assert (answer["type"], answer["error"]["code"], "seq" in answer) == ("error", code, False)
    assert names in answer["error"]["message"]


async def test_a_stopping_gateway_says_to_resume(deploy):
    magi = await deploy("gateway")
    async with socket_to(magi.url) as socket:
        await socket.send("subscribe", case_id="*")
        await socket.until("ack")
        await magi.stop("gateway")
        with pytest.raises(ConnectionClosed) as closed:
            await socket.receive()
    assert closed.value.rcvd.code == 1012
