import pytest

from magi._runtime.nats_server import nats_server
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from testbed.traces import files_with


@pytest.fixture
async def log(tmp_path):
    async with (
        nats_server(tmp_path, port=None, fsync=False) as server,
        connect(Settings(nats_url=server.url), "test", patience_s=10) as bus,
    ):
        yield bus.work


async def test_what_is_erased_leaves_the_disk_and_its_neighbours_stay(log, tmp_path):
    await log.add("magi.work.a.note", b"first secret")
    kept = await log.add("magi.work.b.note", b"a neighbour")
    newest = await log.add("magi.work.a.note", b"second secret")

    await log.erase("magi.work.a.>", before=newest)
    assert not files_with(tmp_path, "first secret")
    assert files_with(tmp_path, "second secret")

    await log.erase("magi.work.a.>")
    await log.delete(newest)
    assert not files_with(tmp_path, "second secret")
    assert [entry.seq async for entry in log.read(">")] == [kept]


async def test_what_was_purged_from_the_last_block_can_be_shed(log, tmp_path):
    kept = await log.add("magi.work.b.note", b"a neighbour")
    await log.add("magi.work.a.note", b"a secret")
    await log.purge("magi.work.a.>")
    assert files_with(tmp_path, "a secret")

    await log.shed_purged()
    assert not files_with(tmp_path, "a secret")
    assert [entry.seq async for entry in log.read(">")] == [kept]
