"""1,000 sockets against 10, watching the same 100 running cases.

    python -m benchmarks.watchers

With 1,000, ten watch each case. With 10, each watches ten. The delay is from the time that NATS
stamped on an event to its arrival, and every socket must get exactly what the log holds.
"""

import asyncio
import json
import time
from contextlib import AsyncExitStack
from pathlib import Path
from uuid import uuid4

import nats
from nats.js import JetStreamContext

from benchmarks.gauges import at_most, percentile
from magi import Client
from magi_shared.bus import subjects
from magi_shared.bus.streams import CASES
from testbed.fleet import run_in_folder
from testbed.processes import Up, magi_up, scripted_model
from testbed.scripted_model import API_KEY
from testbed.sockets import Socket, socket_to

CASES_RUNNING, FEW, MANY = 100, 10, 1000
SECONDS, DELTAS = 20, 40
STARTING_S = 8
REPEATS = 3

Arrivals = list[tuple[float, bytes]]


async def watch(socket: Socket, cases: int) -> Arrivals:
    """Frames are parsed afterwards, so that the watchers take little CPU from the server."""
    arrivals = []
    while cases:
        frame = await socket.connection.recv(decode=False)
        arrivals.append((time.time(), frame))
        cases -= b'"type":"case_closed"' in frame[:50]
    return arrivals


async def stamps(js: JetStreamContext, after: int) -> dict[str, dict[int, float]]:
    """For each case, when each of its events was stored."""
    found: dict[str, dict[int, float]] = {}
    for seq in range(after + 1, (await js.stream_info(CASES)).state.last_seq + 1):
        stored = await js.get_msg(CASES, seq)
        assert stored.subject
        assert stored.time
        if stored.subject.startswith("magi.case."):
            found.setdefault(subjects.case_id_in(stored.subject), {})[seq] = stored.time.timestamp()
    return found


async def delays(up: Up, js: JetStreamContext, count: int) -> list[float]:
    before = (await js.stream_info(CASES)).state.last_seq
    ids = [uuid4().hex for _ in range(CASES_RUNNING)]
    share = min(count, CASES_RUNNING)
    watched = [ids[number % share :: share] for number in range(count)]
    async with AsyncExitStack() as opened:
        client = await opened.enter_async_context(Client(up.url))
        sockets = [await opened.enter_async_context(socket_to(up.url)) for _ in watched]
        watching = asyncio.gather(*map(watch, sockets, map(len, watched)))
        for case_id in ids:
            await client.submit("Ship it?", case_id=case_id)
            for socket, own in zip(sockets, watched, strict=True):
                if case_id in own:
                    await socket.send("subscribe", case_id=case_id)
            await asyncio.sleep(STARTING_S / CASES_RUNNING)
        all_watching = time.time()
        async with asyncio.timeout(10 * SECONDS):
            heard = await watching
    stored, found = await stamps(js, before), []
    for own, arrivals in zip(watched, heard, strict=True):
        events = [(at, event) for at, frame in arrivals if "seq" in (event := json.loads(frame))]
        for case_id in own:
            got = {e["seq"]: at for at, e in events if e["case_id"] == case_id}
            if list(got) != list(stored[case_id]):
                raise RuntimeError(f"A socket got {list(got)}, of {list(stored[case_id])}")
            found += [got[seq] - at for seq, at in stored[case_id].items() if at > all_watching]
        if len(events) != sum(len(stored[case_id]) for case_id in own):
            raise RuntimeError("A socket got an event twice")
    return found


async def trial(folder: Path) -> bool:
    with scripted_model(f"--seconds={SECONDS}", f"--deltas={DELTAS}") as model:
        env = {"ANTHROPIC_BASE_URL": model, "ANTHROPIC_API_KEY": API_KEY}
        with magi_up(folder, env=env) as up:
            async with await nats.connect(up.nats_url) as bus:
                pooled: dict[int, list[float]] = {FEW: [], MANY: []}
                for count in [*pooled] * REPEATS:
                    found = await delays(up, bus.jetstream(), count)
                    pooled[count] += found
                    p50, p99 = (1000 * percentile(found, share) for share in (50, 99))
                    timed = f"{len(found)} timed, p50 {p50:.1f} ms, p99 {p99:.1f} ms"
                    print(f"{count:>5} sockets: none lost, {timed}")
    few, many = (percentile(found, 99) for found in pooled.values())
    return at_most("p99 with 1,000 sockets over that with 10", many / few, 5)


if __name__ == "__main__":
    run_in_folder(trial)
