import asyncio
from datetime import timedelta

import pytest

from magi._runtime.nats_server import nats_server
from magi_judge.housekeeping.retention import ENTRIES_IN_A_BLOCK, Retention
from magi_shared.bus import subjects
from magi_shared.contract.base import now
from magi_shared.contract.events import CaseClosed
from magi_shared.contract.request import Request
from magi_shared.domain.case_state import Claim, Tombstone
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from testbed.servers import empty_nats
from testbed.traces import files_with
from tests.waiting import eventually


@pytest.fixture
async def bus():
    async with empty_nats() as url, connect(Settings(nats_url=url), "test") as bus:
        yield bus


async def store(bus, case_id, days_ago, *, closed=True, question="Ship it?"):
    then = now() - timedelta(days=days_ago)
    about = {"case_id": case_id, "owner": "local", "conversation_id": case_id, "ts": then}
    claim = Claim(**about, request=Request(question=question), request_sha256="")
    seq = await bus.cases.append_state(claim)
    if closed:
        await bus.cases.end_early(seq, claim, claim.result_so_far())
        await bus.cases.append_once(
            CaseClosed(case_id=case_id, data=claim.result_so_far(), ts=then)
        )


async def kept(bus):
    entries = [entry async for entry in bus.log.read(">")]
    return {subjects.case_id_in(e.subject) for e in entries if not e.subject.endswith(".deleted")}


async def test_replicas_delete_old_closed_cases_whole_and_nothing_else(bus):
    await store(bus, "open", 90, closed=False)
    for n in range(12):
        await store(bus, f"old-{n}", 31)
    await store(bus, "young", 29)

    waits = await asyncio.gather(*(Retention(bus, 30).sweep() for _ in range(3)))

    assert await kept(bus) == {"open", "young"}
    assert len([e async for e in bus.log.read(subjects.state("*", "deleted"))]) == 12
    assert waits == [pytest.approx(86_400, abs=120)] * 3


async def test_cases_that_have_not_expired_cost_nothing(bus):
    for n in range(20):
        await store(bus, f"young-{n}", 1)
    before = bus.nats.stats["out_msgs"]
    await Retention(bus, 30).sweep()
    assert bus.nats.stats["out_msgs"] - before == 1


async def test_the_judge_deletes_a_case_when_its_time_comes(deploy):
    magi = await deploy(retention_days=0.5 / 86_400)
    case_id = await magi.client.submit("Ship it?")

    async def deleted():
        return isinstance((await magi.bus.cases.latest_state(case_id)).state, Tombstone)

    await eventually(deleted)
    assert (await magi.http.get(f"/api/v1/cases/{case_id}")).status_code == 404


async def test_a_case_is_overwritten_unless_its_whole_block_is_about_to_expire(tmp_path):
    async with (
        nats_server(tmp_path, port=None, fsync=False) as server,
        connect(Settings(nats_url=server.url), "test") as bus,
    ):
        await store(bus, "in-bulk", 31, question="Buy plugh?")
        for _ in range(ENTRIES_IN_A_BLOCK):
            await bus.nats.publish("magi.conversation.filler")
        await store(bus, "alone", 31, question="Buy xyzzy?")
        await store(bus, "young", 1)

        await Retention(bus, 30).sweep()

        assert not await bus.cases.opened("in-bulk")
        assert files_with(tmp_path, "plugh")
        assert not files_with(tmp_path, "xyzzy")
