"""The shipped server's script stops it once a full disk has room, for its container to restart."""

import asyncio
import os

import pytest

from magi._runtime.nats_server import program
from testbed.child import lasting_port
from testbed.small_disk import CannotMount, small_disk
from tests.deploy.tools import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def disk(tmp_path):
    try:
        with small_disk(tmp_path / "data", mib=64) as disk:
            yield disk
    except CannotMount as why:
        pytest.skip(str(why))


async def ends_within(seconds, process):
    done, waiting = await asyncio.wait([asyncio.create_task(process.wait())], timeout=seconds)
    for task in waiting:
        task.cancel()
    return bool(done)


async def test_it_is_stopped_only_when_there_is_room_again(tmp_path, disk):
    script = (ROOT / "deploy/nats/start.sh").read_text().replace("/data", str(disk.path))
    (tmp_path / "nats-server").symlink_to(program())
    passwords = dict.fromkeys(["NATS_PASSWORD", "NATS_PUBLIC_PASSWORD"], "dummy" * 4)
    server = await asyncio.create_subprocess_exec(
        *("sh", "-c", script, "start.sh", "-js", "-sd", disk.path),
        *("-a", "127.0.0.1", "-p", str(lasting_port())),
        env=passwords | {"PATH": f"{tmp_path}:{os.environ['PATH']}"},
    )
    try:
        assert not await ends_within(3, server)
        await asyncio.to_thread(disk.fill)
        assert not await ends_within(4, server)
        disk.free()
        assert await ends_within(20, server)
    finally:
        if server.returncode is None:
            server.terminate()
        await server.wait()
