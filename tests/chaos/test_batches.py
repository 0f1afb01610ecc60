"""Atomic batches, which only a replicated log is sent."""

import shutil

import pytest

from magi_shared.bus import subjects
from magi_shared.bus.batches import Write
from magi_shared.bus.streams import CASES, provision
from testbed.cluster import nats_cluster
from testbed.deployment import deployed
from tests.programs import missing

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
async def replicated(tmp_path_factory):
    if not shutil.which("setpriv"):
        missing("Linux with util-linux")
    async with nats_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        async with cluster.client() as nats:
            await provision(nats.jetstream(timeout=20), 3)  # As the first release left it.
        async with deployed(nats_url=cluster.urls, nats_replicas=3) as magi:
            yield magi


async def test_what_belongs_together_is_stored_as_one_batch(replicated):
    result = await replicated.client.ask("Shall we?", stream=False)
    assert result.approved

    batches = {}
    async for entry in replicated.bus.log.read(f"magi.*.{result.case_id}.>"):
        stored = await replicated.bus.js.get_msg(CASES, entry.seq)
        if id := (stored.headers or {}).get("Nats-Batch-Id"):
            words = entry.subject.split(".")
            batches.setdefault(id, []).append(words[-1] if words[3] == "seat" else words[3])
    assert list(batches.values()) == [
        ["opened", "handoff", "handoff", "handoff"],
        *[["text", "answer", "done"]] * 3,
        ["outcome", "final", "closed"],
    ]


async def test_a_batch_with_one_write_that_is_late_stores_nothing(replicated):
    log, (first, second) = replicated.bus.log, (subjects.turn("o", "c", n) for n in "ab")
    await log.append(second, b"earlier")

    assert await log.append_together([Write(first, b"1"), Write(second, b"2")]) is None
    assert (await log.last(first), (await log.last(second)).data) == (None, b"earlier")
