"""A cluster's queue may skip entries as a disk fills, and a leader that is cut off lacks some."""

import asyncio
import shutil
from unittest.mock import patch

import pytest

from magi_shared.bus.streams import CASES
from magi_shared.stores.cases import Cases
from testbed.cluster import nats_cluster
from testbed.deployment import deployed
from testbed.partition import partition
from testbed.scripted_model import vote
from tests.programs import missing
from tests.waiting import eventually

pytestmark = pytest.mark.slow

LOOK_EVERY_S = 0.2


@pytest.fixture(scope="module")
async def cluster(tmp_path_factory):
    if not shutil.which("setpriv"):
        missing("Linux with util-linux")
    async with nats_cluster(tmp_path_factory.mktemp("cluster"), relayed=True) as cluster:
        yield cluster


@pytest.fixture
async def magi(cluster):
    with patch("magi_shared.service.second_look._LOOK_EVERY_S", LOOK_EVERY_S):
        async with deployed(nats_url=cluster.urls, nats_replicas=3) as magi:
            yield magi


async def skip(magi, queue, case_id):
    """Have the server hold the case's next entry for handled, though no service has had it."""
    pulling = await magi.bus.js.pull_subscribe_bind(queue, CASES)
    while True:
        [message] = await pulling.fetch(timeout=20)
        await message.ack_sync(20)
        if case_id in message.subject:
            return await pulling.unsubscribe()


async def test_a_case_whose_claim_was_skipped_is_decided(magi):
    await magi.stop("gatekeeper")
    case_id = await magi.client.submit("Ship it?")
    await skip(magi, "gatekeeper-claims", case_id)
    await magi.start("gatekeeper")

    await eventually(lambda: magi.bus.cases.closed_at(case_id))
    assert (await magi.client.result(case_id)).approved


async def test_replicas_that_both_find_a_skipped_handoff_do_not_fight_over_the_seat(magi):
    magi.model.script = lambda _: vote(seconds=3)
    await magi.stop("persona")
    case_id = await magi.client.submit("Ship it?")
    for agent in ("MELCHIOR", "BALTHASAR", "CASPER"):
        await skip(magi, f"persona-{agent}", case_id)
    await magi.start("persona", "persona-2", ack_wait_s=1)

    await eventually(lambda: magi.bus.cases.closed_at(case_id))
    assert (await magi.client.result(case_id)).final.vote_count.approve == 3
    assert len(magi.model.calls) <= 6


async def test_a_skipped_deadline_still_falls_due(magi):
    magi.model.script = lambda _: vote(fault="silence")
    await magi.stop("judge", "persona")
    case_id = await magi.client.submit("Ship it?", deadline_s=2)
    await skip(magi, "judge-deadlines", case_id)
    await magi.start("judge")

    await eventually(lambda: magi.bus.cases.closed_at(case_id))
    assert (await magi.client.result(case_id)).error.code == "deadline_exceeded"


async def test_a_case_whose_outcome_was_skipped_closes(magi):
    await magi.stop("judge", "persona")
    case_id = await magi.client.submit("Ship it?")
    await magi.bus.cases.cancel(case_id)
    await skip(magi, "judge-outcomes", case_id)
    assert not await magi.bus.cases.closed_at(case_id)
    await magi.start("judge")

    await eventually(lambda: magi.bus.cases.closed_at(case_id))


async def test_a_running_service_looks_again_only_after_a_change_of_leader(magi):
    with patch("magi_shared.service.second_look._ENTRIES_AFTER", 0):
        await magi.stop("gatekeeper")
        await magi.start("gatekeeper")
        await asyncio.sleep(5 * LOOK_EVERY_S)
        with patch.object(Cases, "open_claim", return_value=None) as unopened:
            case_id = await magi.client.submit("Ship it?")
            await eventually(lambda: unopened.called)
        await asyncio.sleep(5 * LOOK_EVERY_S)
        assert not await magi.bus.cases.opened(case_id)

        await magi.bus.rpc.call(f"$JS.API.CONSUMER.LEADER.STEPDOWN.{CASES}.gatekeeper-claims")
        await eventually(lambda: magi.bus.cases.closed_at(case_id))


async def test_a_leader_that_is_cut_off_does_not_say_that_there_is_no_such_thing(cluster):
    async with deployed("judge", nats_url=cluster.urls, nats_replicas=3):
        leader = await cluster.leader(CASES)
    async with deployed("gateway", nats_url=[leader.url], nats_replicas=3) as magi:

        async def statuses():
            answers = await asyncio.gather(
                magi.http.get("/api/v1/cases/unknown"),
                magi.http.post(f"/api/v1/approvals/unknown-{32 * 'a'}", json={"approved": True}),
            )
            return [answer.status_code for answer in answers]

        assert await statuses() == [404, 404]
        cut = [link for link in cluster.links if leader.name in link]
        async with partition(cluster, cut, silent=True):
            assert await statuses() == [503, 503]
