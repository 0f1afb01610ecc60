"""A disk that fills, and has room again. Each test has a small file system of its own."""

import asyncio
import json
import re
from asyncio.subprocess import PIPE
from contextlib import ExitStack, suppress

import httpx2
import pytest
from nats.js.errors import APIError

from magi import Client, MagiError
from magi._client import client_over
from magi._connection import Connection
from magi._runtime.nats_server import program
from magi._runtime.stack import stack
from magi_shared.bus import subjects
from magi_shared.bus.disk import reserve_of
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from testbed.child import Child, lasting_port
from testbed.deployment import MODEL
from testbed.processes import MAGI, environment, magi_up
from testbed.scripted_model import ScriptedModel, default, vote
from testbed.small_disk import CannotMount, small_disk
from tests.waiting import eventually

LARGE = {"question": "Ship it?", "context": "A long diff. " * 2000}


@pytest.fixture
def disk(tmp_path):
    try:
        with small_disk(tmp_path / "disk", mib=32) as disk:
            yield disk
    except CannotMount as why:
        pytest.skip(str(why))


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture
def command(model, disk):
    async def command(*arguments, **env):
        env = environment(model.env | {"MAGI_DATA_DIR": str(disk.path / "data")} | env)
        process = await asyncio.create_subprocess_exec(
            *MAGI, *arguments, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE
        )
        try:
            out, err = await asyncio.wait_for(process.communicate(), 60)
        except TimeoutError:
            process.kill()
            await process.wait()
            raise
        return process.returncode, out.decode(), " ".join(err.decode().split())

    return command


def names_the_disk(message):
    return bool(re.search("disk of .* is full|its disk filled up", message))


def faults_in(diagnosis):
    return [f for f in json.loads(diagnosis)["findings"] if f["status"] == "fault"]


async def readiness(http, status):
    async def has_it():
        answer = await http.get("/readyz")
        return answer.status_code == status and answer.text

    return await eventually(has_it, within_s=30)


@pytest.mark.parametrize(
    ("total", "reserve"), [(16 << 20, 335_544), (1 << 30, 21_474_836), (4 << 40, 256 << 20)]
)
def test_the_reserve_scales_with_the_disk(total, reserve):
    assert reserve_of(total) == reserve


@pytest.mark.slow
async def test_the_reserve_is_for_open_cases_and_deletions(model, disk, monkeypatch):
    for name, value in model.env.items():
        monkeypatch.setenv(name, value)
    gate = asyncio.Event()
    model.script = lambda _: vote(gate=gate)
    settings = Settings(data_dir=disk.path, port=0, model=MODEL)
    async with (
        stack(settings, ["gatekeeper", "persona", "judge"], lasting=False) as running,
        Connection(running.server.url, running.server.key) as api,
        connect(running.settings, "test") as bus,
    ):
        client = client_over(api)
        open_case = await client.submit("Ship it?")
        disk.fill(leave_bytes=600_000)
        with pytest.raises(MagiError, match=r"disk .* is full"):
            await client.submit("And this?")
        await bus.js.publish(subjects.ASK, b'{"question": "And this?", "case_id": "put-off"}')
        gate.set()
        assert (await client.wait(open_case)).status == "completed"
        await api.request("DELETE", f"cases/{open_case}")
        assert not await bus.cases.latest_state("put-off")

        disk.free()
        assert (await bus.cases.until_closed("put-off")).status == "completed"


@pytest.mark.slow
async def test_magi_up_names_a_full_disk_and_recovers_with_its_open_case(model, disk, command):
    gate = asyncio.Event()
    model.script = lambda seen: vote(analysis="Sound. " * 2000, gate=gate)
    with ExitStack() as running:
        started = magi_up(disk.path / "data", env=model.env | {"MAGI_ACK_WAIT_S": "2"})
        up = await asyncio.to_thread(running.enter_context, started)
        async with (
            Client(up.url) as client,
            httpx2.AsyncClient(base_url=up.url, trust_env=False, timeout=20) as http,
        ):
            open_case = await client.submit("Ship it?", deadline_s=300)
            await eventually(lambda: model.call_count == 3)
            disk.fill()
            gate.set()
            assert names_the_disk(await readiness(http, 503))
            refused = await http.post("/api/v1/cases", json=LARGE)
            assert (refused.status_code, names_the_disk(refused.text)) == (503, True)
            (asked, _, said), (_, diagnosis, _) = await asyncio.gather(
                command("ask", "Ship it?"), command("doctor", "--json")
            )
            assert (asked, names_the_disk(said)) == (4, True)
            assert any(names_the_disk(fault["detail"]) for fault in faults_in(diagnosis))

            model.script = default
            disk.free()
            await readiness(http, 200)
            assert (await client.wait(open_case)).final.verdict == "approved"
            assert (await client.ask(**LARGE)).status == "completed"
            assert "starting nats-server again" in (disk.path / "data" / "nats.log").read_text()


@pytest.mark.slow
async def test_a_command_alone_exits_4_if_the_disk_is_full_or_fills(model, disk, command):
    disk.fill()
    code, _, said = await command("ask", "Ship it?")
    assert (code, names_the_disk(said), model.call_count) == (4, True, 0)

    disk.free()
    gate = asyncio.Event()
    model.script = lambda seen: vote(analysis="Sound. " * 2000, gate=gate)
    asking = asyncio.create_task(command("ask", "Ship it?"))
    await eventually(lambda: model.call_count == 3, within_s=60)
    disk.fill()
    gate.set()
    code, _, said = await asking
    assert (code, names_the_disk(said), "Traceback" in said) == (4, True, False)


@pytest.fixture
async def outside(disk, tmp_path):
    port, monitor = lasting_port(), lasting_port()
    flags = ["-js", "-a", "127.0.0.1", "-p", str(port), "-m", str(monitor), "-sd", str(disk.path)]
    server = Child([program(), *flags], f"http://127.0.0.1:{monitor}/healthz", tmp_path / "n.log")
    await server.start()
    try:
        await server.ready()
        yield server, f"nats://127.0.0.1:{port}"
    finally:
        await server.stop()


@pytest.mark.slow
async def test_an_outside_server_s_full_disk_is_named_until_it_is_restarted(
    outside, deploy, disk, command
):
    server, url = outside
    magi = await deploy(nats_url=url)
    disk.fill()
    for _ in range(2):
        refused = await magi.http.post("/api/v1/cases", json=LARGE)
        assert (refused.status_code, names_the_disk(refused.text)) == (503, True)
    disk.free()
    assert "restart nats-server" in await readiness(magi.http, 503)
    _, diagnosis, _ = await command("doctor", "--json", MAGI_NATS_URL=url)
    assert "disk" in [fault["check"] for fault in faults_in(diagnosis)]

    await server.stop()
    await server.start()
    await readiness(magi.http, 200)
    assert (await magi.client.ask(**LARGE)).status == "completed"


@pytest.mark.slow
async def test_an_outside_server_at_its_storage_limit_is_named(outside, deploy):
    magi = await deploy("gateway", nats_url=outside[1])
    for size in (500_000, 10_000):
        with suppress(APIError):
            while True:
                await magi.bus.work.add("magi.work.filler", bytes(size))

    refused = await magi.http.post("/api/v1/cases", json=LARGE)
    assert (refused.status_code, "max_file_store" in refused.text) == (503, True)

    await magi.bus.work.purge("magi.work.filler")
    assert (await magi.http.post("/api/v1/cases", json=LARGE)).is_success
