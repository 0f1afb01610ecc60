import asyncio

import pytest
from nats.errors import NoRespondersError

from magi_shared.bus import jetstream_rpc, subjects
from magi_shared.bus.signals import Signals


async def test_each_request_gets_its_own_reply_whatever_the_order(magi):
    held = []

    async def answer(message):
        held.append(message)
        if len(held) == 20:
            for each in reversed(held):
                await each.respond(each.data)

    await magi.bus.nats.subscribe("test.echo", cb=answer)
    calls = (magi.bus.rpc.call("test.echo", b"%d" % number) for number in range(20))
    assert await asyncio.gather(*calls) == list(range(20))


async def test_nobody_there_and_no_reply_are_faults_and_a_late_reply_is_dropped(magi, monkeypatch):
    call, nats = magi.bus.rpc.call, magi.bus.nats
    with pytest.raises(NoRespondersError):
        await call("test.mute")
    mute = await nats.subscribe("test.mute")
    with monkeypatch.context() as hasty:
        hasty.setattr(jetstream_rpc, "TIMEOUT_S", 0.05)
        with pytest.raises(TimeoutError):
            await call("test.mute")
    second = asyncio.create_task(call("test.mute"))
    for body in (b'"late"', b'"timely"'):
        await (await mute.next_msg(10)).respond(body)
    assert await second == "timely"


async def test_headers_are_read_whatever_they_hold(magi):
    sent = {"Nats-Subject": "a: b", "Empty": "", "Note": "größer"}
    heard = await magi.bus.nats.subscribe("test.headers")
    await magi.bus.nats.publish("test.headers", headers=sent)
    assert (await heard.next_msg(10)).headers == sent


async def test_a_signal_wakes_all_who_wait_on_its_case_and_no_others(magi):
    signals, nats = Signals(magi.bus.nats), magi.bus.nats
    async with (
        signals.of("ours", ["test"]) as first,
        signals.of("ours", ["test"]) as second,
        signals.of("theirs", ["test"]) as other,
    ):
        # The gateway hears this too, and takes it for an entry that it has had.
        stored = {"Nats-Sequence": "0", "Nats-Subject": subjects.case("ours", "test")}
        await nats.publish(subjects.live("ours", "test"), headers=stored)
        await asyncio.wait_for(first.wait(), 10)
        assert (second.is_set(), other.is_set()) == (True, False)
