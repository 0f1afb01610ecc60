"""What a cluster does and a single server never does."""

import asyncio
import shutil
import time
from contextlib import nullcontext
from unittest.mock import AsyncMock, patch

import pytest

from magi_persona.runtime.interruptions import Fenced
from magi_persona.runtime.seat_writer import SeatWriter
from magi_shared.bus import subjects
from magi_shared.bus.faults import StaleRead, retry_forever
from magi_shared.bus.log import Log
from magi_shared.contract.base import now
from magi_shared.contract.errors import Problem
from magi_shared.contract.events import Handoff, failed_answer
from magi_shared.contract.seats import COUNCIL
from magi_shared.jobs import cancel
from magi_shared.service.pulling import Pull
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from testbed.cluster import nats_cluster
from testbed.scripted_model import vote
from tests.programs import missing
from tests.waiting import eventually

pytestmark = pytest.mark.slow


async def test_a_vote_and_the_deadline_that_meet_leave_one_answer(tmp_path):
    if not shutil.which("setpriv"):
        missing("Linux with util-linux")
    seat = COUNCIL[0]

    async def answer(worker, own):
        tasks = [asyncio.create_task(job) for job in (worker.conclude(own, None), worker.write())]
        [first], _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        await cancel(*tasks)
        first.result()

    async def race(bus, case_id, batched):
        handoff = Handoff(
            case_id=case_id,
            id="HO-00000000",
            from_agent="GATEKEEPER",
            to_agent=seat.agent,
            intent="judge",
            seat=seat.name,
            deadline=now(),
        )
        worker = SeatWriter(bus.log, handoff)
        await retry_forever(worker.begin)
        own, judges = (
            failed_answer(case_id, seat, "judge", None, Problem(code=code, message=code))
            for code in ("refusal", "deadline_exceeded")
        )
        both_ready, writes = asyncio.Barrier(2), iter(range(100))

        def in_step(write):
            async def held(*arguments, **options):
                if next(writes) < 2:
                    await both_ready.wait()
                return await write(*arguments, **options)

            return held

        with (
            patch.object(bus.log, "append", in_step(bus.log.append)),
            patch.object(bus.log.batches, "in_use", batched),
            patch.object(bus.log.batches, "append", in_step(bus.log.batches.append))
            if batched
            else nullcontext(),
        ):
            ends = await asyncio.gather(
                bus.cases.answer_for_seat(judges), answer(worker, own), return_exceptions=True
            )
        assert all(end is None or isinstance(end, Fenced) for end in ends)
        return [entry async for entry in bus.log.read(subjects.of(own))]

    async with (
        nats_cluster(tmp_path) as cluster,
        connect(Settings(nats_url=cluster.urls, nats_replicas=3), "test") as bus,
    ):
        assert [len(await race(bus, f"case-{n}", n % 2)) for n in range(40)] == [1] * 40


async def test_a_batch_that_loses_a_message_on_the_way_is_read_again(magi):
    nats, heard = magi.bus.nats, []
    subscribe = nats.subscribe
    for number in range(5):
        await magi.bus.log.append(f"magi.conversation.lossy.{number}", bytes([number]))

    async def lossy(subject, cb):
        async def hear(message):
            heard.append(message)
            if len(heard) != 3:
                await cb(message)

        return await subscribe(subject, cb=hear)

    with patch.object(nats, "subscribe", lossy):
        read = [entry.data[0] async for entry in magi.bus.log.read("magi.conversation.lossy.*")]
    assert read == [0, 1, 2, 3, 4]


async def test_a_leader_that_is_behind_does_not_pass_for_the_end_of_the_log(deploy):
    log = (await deploy("judge")).bus.log
    stored = await log.append("magi.conversation.behind.0", b"0")
    with pytest.raises(StaleRead):
        await anext(log.read(">", after=stored, until=stored + 1))


@pytest.mark.parametrize("unseen", [".claim", ".done"])
async def test_a_case_outlives_a_leader_that_has_not_seen_it_all(deploy, unseen):
    magi = await deploy()
    last, lies = Log.last, iter(range(3))

    async def deposed(log, subject):
        entry = await last(log, subject)
        return None if entry and entry.subject.endswith(unseen) and next(lies, 3) < 3 else entry

    with patch.object(Log, "last", deposed), patch("magi_judge.deadlines._LOOK_AGAIN_S", 0.2):
        case_id = await magi.client.submit("Ship it?")
        await eventually(lambda: magi.bus.cases.closed_at(case_id))
    assert (await magi.client.result(case_id)).approved


async def test_the_deadline_stays_set_until_there_is_an_outcome(deploy):
    magi = await deploy()
    magi.model.script = lambda _: vote(fault="silence")
    last, lies = Log.last, iter(range(1))

    async def deposed(log, subject):
        entry = await last(log, subject)
        return None if entry and subject.endswith(".answer") and next(lies, 1) < 1 else entry

    with patch.object(Log, "last", deposed):
        case_id = await magi.client.submit("Ship it?", deadline_s=0.2)
        await eventually(lambda: magi.bus.cases.closed_at(case_id))
    assert (await magi.client.result(case_id)).status == "failed"


async def test_a_queue_with_no_leader_is_not_pulled_without_pause(magi):
    pulls, nats = [], magi.bus.nats

    async def refuse(pull):
        pulls.append(time.monotonic())
        await nats.publish(pull.reply, headers={"Status": "503"})

    leaderless = await nats.subscribe("$JS.API.CONSUMER.MSG.NEXT.NO.leader", cb=refuse)
    pull = Pull(nats, "NO", "leader", take=AsyncMock())
    pulling = asyncio.create_task(pull.run(room=AsyncMock(return_value=1)))
    await eventually(lambda: len(pulls) > 3)
    await cancel(pulling)
    await leaderless.unsubscribe()
    assert pulls[3] - pulls[0] > 0.3
