"""The `magi` command as real processes."""

import asyncio
import json
import os
import signal
from asyncio.subprocess import PIPE
from collections import defaultdict
from contextlib import ExitStack

import httpx2
import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from magi import Client
from testbed.fleet import fleet, serve
from testbed.processes import MAGI, environment, magi_up
from testbed.scripted_model import ScriptedModel, default, vote
from testbed.sockets import socket_to
from tests.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture
def start(model, tmp_path):
    async def start(*arguments, stdout=PIPE):
        env = environment(model.env | {"MAGI_DATA_DIR": str(tmp_path / "data")})
        return await asyncio.create_subprocess_exec(
            *MAGI, *arguments, env=env, cwd=tmp_path, stdin=PIPE, stdout=stdout, stderr=PIPE
        )

    return start


@pytest.fixture
def up(model, tmp_path):
    with ExitStack() as servers:
        env = model.env | {"MAGI_ACK_WAIT_S": "2"}
        yield lambda: asyncio.to_thread(servers.enter_context, magi_up(tmp_path / "data", env=env))


def gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


async def test_two_asks_alone_do_not_collide_leave_nothing_and_are_both_kept(
    model, start, up, tmp_path
):
    (tmp_path / ".env").write_text("MAGI_URL=http://127.0.0.1:1")
    (tmp_path / "filelock.py").write_text("raise SystemExit('The checkout was read')")
    gate = asyncio.Event()
    model.script = lambda seen: vote(seen.prompt, gate=gate)
    asks = [await start("ask", verdict, "--json") for verdict in ("approve", "reject")]
    await eventually(lambda: model.call_count == 6, within_s=90)
    children = [child for ask in asks for child in psutil.Process(ask.pid).children(recursive=True)]
    gate.set()
    printed = [await ask.communicate() for ask in asks]

    assert [(ask.returncode, err) for ask, (_, err) in zip(asks, printed, strict=True)] == [
        (0, b""),
        (1, b""),
    ]
    assert [gone(child) for child in children] == [True] * 4
    async with Client((await up()).url) as client:
        for result in (json.loads(out) for out, _ in printed):
            assert (await client.result(result["case_id"])).model_dump(mode="json") == result
    # With `magi up` running, an ask starts nothing of its own.
    gate.clear()
    third = await start("ask", "approve")
    await eventually(lambda: model.call_count == 9, within_s=90)
    assert psutil.Process(third.pid).children() == []
    gate.set()
    await third.communicate()
    assert third.returncode == 0


async def test_after_kill_9_every_case_closes_once_and_a_client_resumes_exactly(model, up):
    model.script = lambda _: vote(fault="silence")
    first, seen = await up(), []
    children = psutil.Process(first.process.pid).children(recursive=True)
    async with socket_to(first.url) as socket:
        for number in range(20):
            question = "Go? [MELCHIOR:reject] [CASPER:reject]" if number % 2 else "Go?"
            await socket.send("ask", question=question, case_id=str(number))
        seen += await socket.until("agent_start", times=60)
        await eventually(lambda: model.call_count == 60)
        first.process.kill()
        with pytest.raises(ConnectionClosed):
            await socket.until("case_closed")
    model.script = default
    second = await up()
    seen = [frame for frame in seen if "seq" in frame]
    async with socket_to(second.url) as socket:
        await socket.send("subscribe", case_id="*", after=seen[-1]["seq"])
        seen += (await socket.until("case_closed", times=20))[1:]

    assert all(map(gone, children))
    by_case = defaultdict(list)
    for event in seen:
        by_case[int(event["case_id"])].append(event)
    async with Client(second.url) as client:
        for number in range(20):
            stored = [event async for event in client.events(str(number))]
            assert [event["seq"] for event in by_case[number]] == [event.seq for event in stored]
            result = stored[-1].result
            assert (result.status, result.final.degraded) == ("completed", False)
            assert result.final.verdict == ("rejected" if number % 2 else "approved")


async def test_ctrl_c_cancels_the_case_and_exits_130(magi, start):
    magi.model.script = lambda _: vote(fault="silence")
    ask = await start("ask", "Go?", "--url", magi.url)
    await eventually(lambda: len(magi.model.calls) == 3, within_s=60)
    ask.send_signal(signal.SIGINT)
    _, err = await ask.communicate()
    assert (ask.returncode, err) == (130, b"")
    await magi.model.idle.wait()


@pytest.mark.parametrize("flags", [[], ["--json"]])
async def test_a_broken_pipe_is_not_a_rejection(magi, start, flags):
    reading, writing = os.pipe()
    os.close(reading)
    ask = await start("ask", "Go?", "--url", magi.url, *flags, stdout=writing)
    os.close(writing)
    _, err = await ask.communicate()
    assert (ask.returncode, err) == (4, b"")


async def test_chat_mixes_modes_changes_a_persona_and_clears(magi, start):
    chat = await start("chat", "--url", magi.url)
    lines = [
        "/followup Why?",
        "/set casper role the poet",
        "Hello",
        "/judge Ship it?",
        "/followup",
        "Why?",
        "/history",
        "/clear",
        "/chat Again",
    ]
    out, err = await chat.communicate("\n".join(lines).encode())

    assert (chat.returncode, b"has none" in err) == (0, True)
    assert b"followup> Why?" in out
    calls = [call for call in magi.model.calls if call.persona in ("CASPER", None)]
    assert [len(call.messages) for call in calls] == [1, 3, 5, 1]
    assert "the poet" in calls[0].system


async def test_listening_beyond_loopback_without_keys_is_refused(start):
    server = await start("up", "--host=0.0.0.0", "--port=0", "--nats-port=0")
    out, err = await server.communicate()
    assert (server.returncode, out, b"--allow-anonymous" in err) == (4, b"", True)


@pytest.mark.parametrize("alone", [False, True])
async def test_a_gateway_that_gets_sigterm_tells_who_waits_to_ask_again(model, up, tmp_path, alone):
    model.script = lambda _: vote(fault="silence")
    whole = await up()
    commands = {"gateway": serve("gateway")} if alone else {}
    async with (
        fleet(commands, tmp_path, {"MAGI_NATS_URL": whole.nats_url}) as members,
        httpx2.AsyncClient(trust_env=False, timeout=60) as http,
    ):
        url, pid = (members["gateway"].url, members["gateway"].pid) if alone else (whole.url, None)
        asked = asyncio.create_task(http.post(f"{url}/api/v1/cases?wait=true", content="Go?"))
        await eventually(lambda: model.call_count == 3)
        os.kill(pid or whole.process.pid, signal.SIGTERM)
        answer = await asked
    whole.process.kill()  # It would give its silent seats the time to drain.

    assert (answer.status_code, answer.headers.get("Retry-After")) == (503, "1")
