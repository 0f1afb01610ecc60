import asyncio
import json
import time
from datetime import timedelta

import pytest

from magi._cli.actions.recordings import load
from magi_gateway.demo.playlist import RECORDINGS, Playhead, Playlist, Speed
from magi_shared.contract.events import ApprovalResponse
from magi_shared.contract.recording import NOTICE, read_recording
from testbed.processes import MAGI, environment
from testbed.scripted_model import vote
from testbed.sockets import socket_to

GOOD = (RECORDINGS / "rejection.jsonl").read_bytes()
HEAD, *EVENTS = GOOD.splitlines()


def joined(*lines):
    return b"\n".join(lines)


async def test_an_open_case_is_recorded_whole_and_replays_with_no_model(magi, run, tmp_path):
    gate, file = asyncio.Event(), tmp_path / "case.jsonl"
    magi.model.script = lambda _: vote("reject", analysis="Too \x1b[31mrisky.", gate=gate)
    case_id = await magi.client.submit("Ship it?")
    asyncio.get_running_loop().call_later(0.3, gate.set)
    saved = await run("record", case_id, "-o", file, "--chunks", "--url", magi.url)

    assert (saved.code, "capture: true" in saved.err) == (0, True)
    header, *events = map(json.loads, file.read_text().splitlines())
    assert (header["version"], header["case_id"]) == (1, case_id)
    assert [e["seq"] for e in events] == [e.seq async for e in magi.client.events(case_id)]

    magi.model.calls.clear()
    played = await run("replay", file, "--speed", "10x")
    assert (played.code, magi.model.calls) == (0, [])
    for shown in ("REPLAY", "Ship it?", "risky", "否決 REJECTED", NOTICE):
        assert shown in played.out
    assert "\x1b" not in played.out


async def test_a_case_that_is_not_there_leaves_no_file(magi, run, tmp_path):
    saved = await run("record", "none", "-o", tmp_path / "case.jsonl", "--url", magi.url)
    assert (saved.code, list(tmp_path.glob("*case*"))) == (2, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "it is empty"),
        (b"Ship it?", "line 1 is not JSON"),
        (b"[]", "line 1 is not a JSON object"),
        (GOOD + b"caf\xe9", f"line {len(EVENTS) + 2} is not UTF-8"),
        (joined(*EVENTS), "magi record"),
        (GOOD.replace(b'"version":1', b'"version":2'), "format 2"),
        (GOOD[:-100], f"line {len(EVENTS) + 1} is not JSON"),
        (joined(HEAD, *EVENTS[:-1]), "its end is missing"),
        (joined(HEAD, *EVENTS[1:]), "its beginning is missing"),
        (joined(HEAD, *EVENTS, EVENTS[5]), "out of order"),
        (GOOD + GOOD, "a second recording"),
        (GOOD.replace(b'"seat":"CASPER-3"', b'"seat":"a.>"'), "'a.>' is not an id"),
        (GOOD.replace(b'"attempt":1', b'"attempt":"one"'), "attempt"),
        (GOOD.replace(b'Z"', b'"'), "timezone"),
        (GOOD.replace(b'"attempt":1', b'"attempt":1,"round":99999999'), "round"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_file_is_refused_before_any_of_it_plays(run, content, cause):
    played = await run("replay", "-", stdin=content)
    assert (played.code, played.out) == (2, "")
    assert cause in played.err


@pytest.mark.parametrize("speed", ["0", "-1", "nan", "fast"])
async def test_a_bad_speed_is_refused(run, speed):
    assert (await run("replay", "-", f"--speed={speed}", stdin=GOOD)).code == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_with_a_later_releases_events_reads_the_same(tmp_path, encoding):
    later = b'{"type":"applause","ts":"2030-01-01T00:00:00Z"}'
    saved = b"\r\n".join([HEAD, b"", EVENTS[0], later, *EVENTS[1:], b" "])
    (path := tmp_path / "saved.jsonl").write_bytes(saved.decode().encode(encoding))
    assert load([str(path)]) == [read_recording(GOOD.decode(), "")]


async def test_the_pace_is_scaled_and_a_wait_for_a_person_is_cut_short():
    opened = Playlist.of_the_demo().recordings[0].opened
    later = opened.model_copy(update={"ts": opened.ts + timedelta(seconds=5)})
    about = {"case_id": "c", "approval_id": "a", "tool_use_id": "t", "approved": True, "by": "ann"}
    next_year = ApprovalResponse(**about, ts=opened.ts + timedelta(days=365))
    started, playhead = time.monotonic(), Playhead(Speed(100))
    for event in (opened, later, next_year):
        await playhead.reach(event)
    assert time.monotonic() - started >= (5 + 2) / 100 - 0.002


@pytest.mark.slow
async def test_a_served_replay_goes_one_step_for_each_key():
    pipe = asyncio.subprocess.PIPE
    command = *MAGI, "replay", RECORDINGS / "rejection.jsonl", "--serve", "--step", "--port=0"
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, env=environment()
    )
    try:
        url = (await process.stdout.readline()).split()[-1].decode()
        async with socket_to(url) as socket:
            await socket.send("subscribe", case_id=json.loads(HEAD)["case_id"])
            await socket.until("agent_start")
            await socket.send("unsubscribe", case_id="another")
            assert "thinking" not in [frame["type"] for frame in await socket.until("ack")]

            process.stdin.write(b"\n")
            await socket.until("thinking")
            await socket.send("unsubscribe", case_id="another")
            assert "verdict" not in [frame["type"] for frame in await socket.until("ack")]

            process.stdin.close()
            assert (await socket.until("case_closed"))[-1]["data"]["notice"].startswith(NOTICE)
    finally:
        process.terminate()
        await process.communicate()
    assert process.returncode == 0
