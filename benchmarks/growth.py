"""CPU a decision, resuming and starting, with 100,000 stored cases against 10,000.

    python -m benchmarks.growth [SMALL LARGE]

Each store is filled with copies of every message of one real case. The two are measured in turn.
"""

import asyncio
import sys
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import median

import httpx2
from pydantic import SecretStr
from pydantic_core import to_json

from benchmarks.gauges import at_most, cpu_seconds, resident_mib
from magi import Client
from magi._runtime.nats_server import nats_server
from magi_shared.bus.log import Entry
from magi_shared.bus.streams import CASES
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from testbed.fleet import run_in_folder
from testbed.processes import Up, magi_up, scripted_model
from testbed.scripted_model import API_KEY

MODEL_CASE = "the-model-case"
DECISIONS, AT_ONCE, OLD_CASES, REPEATS = 300, 10, 15, 5
MOST_RATIO = 1.2


def copied(entry: Entry, case_id: str) -> tuple[str, bytes]:
    data = entry.data.replace(MODEL_CASE.encode(), case_id.encode())
    return entry.subject.replace(MODEL_CASE, case_id), data


async def fill(folder: Path, size: int, env: Mapping[str, str]) -> None:
    with magi_up(folder, env=env) as up:
        async with Client(up.url) as client:
            await client.ask("Ship it?", case_id=MODEL_CASE)
    async with (
        nats_server(folder, port=0, fsync=False) as server,
        connect(Settings(nats_url=(SecretStr(server.url),)), "growth") as bus,
    ):
        entries = [entry async for entry in bus.log.read(">")]
        for number in range(size):
            copies = [copied(entry, f"case-{number}") for entry in entries]
            for subject, data in copies[:-1]:
                await bus.nats.publish(subject, data)
            if number % 50 == 49 or number == size - 1:
                await bus.js.publish(*copies[-1], timeout=120)
            else:
                await bus.nats.publish(*copies[-1])
        # The copies are finished cases, so no worker is to take them up.
        state = (await bus.js.stream_info(CASES)).state
        assert state.messages == (size + 1) * len(entries)
        for consumer in await bus.js.consumers_info(CASES):
            reset = f"$JS.API.CONSUMER.RESET.{CASES}.{consumer.name}"
            reply = await bus.nats.request(reset, to_json({"seq": state.last_seq + 1}), 120)
            assert b'"error"' not in reply.data, reply.data
        print(f"{size:,} cases: {state.messages:,} messages, {state.bytes / 2**20:.0f} MiB")
    with magi_up(folder, env=env) as up:
        async with httpx2.AsyncClient(base_url=up.url, trust_env=False, timeout=60) as http:
            while not (await http.get("/api/v1/rebuild")).json().get("caught_up"):
                pass


async def cpu_ms(up: Up, client: Client) -> float:
    async def lane() -> None:
        for _ in range(DECISIONS // AT_ONCE):
            assert (await client.ask("Ship it?")).approved

    before = cpu_seconds(up.process.pid)
    await asyncio.gather(*(lane() for _ in range(AT_ONCE)))
    await asyncio.sleep(1.5)
    return 1000 * (cpu_seconds(up.process.pid) - before) / DECISIONS


async def reading_ms(client: Client, size: int) -> tuple[float, float]:
    """Reading an old case whole, and then resuming it from its middle.

    The cases are so few that in either store each lies in a file that the server has yet to load.
    """
    whole, resumed = [], []
    for number in range(0, size, size // OLD_CASES):
        start = time.perf_counter()
        events = [event async for event in client.events(f"case-{number}")]
        between, half = time.perf_counter(), len(events) // 2
        rest = [event async for event in client.events(f"case-{number}", events[half].seq)]
        resumed.append(time.perf_counter() - between)
        whole.append(between - start)
        assert events[-1].result
        assert rest == events[half + 1 :]
    return 1000 * median(whole), 1000 * median(resumed)


async def trial(folder: Path) -> bool:
    small, large = sizes = [int(size) for size in sys.argv[1:]] or [10_000, 100_000]
    found: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with scripted_model() as model:
        env = {"ANTHROPIC_BASE_URL": model, "ANTHROPIC_API_KEY": API_KEY}
        for size in sizes:
            await fill(folder / str(size), size, env)
        for size in sizes * REPEATS:
            start = time.perf_counter()
            with magi_up(folder / str(size), env=env) as up:
                found["start-up, s"][size].append(time.perf_counter() - start)
                async with Client(up.url) as client:
                    await client.ask("Ship it?")
                    found["CPU a decision, ms"][size].append(await cpu_ms(up, client))
                    whole, resumed = await reading_ms(client, size)
                    found["reading an old case, ms"][size].append(whole)
                    found["resuming it, ms"][size].append(resumed)
                print(f"{size:,} cases: {resident_mib(up.process.pid):.0f} MiB resident")
    met = []
    for name, by_size in found.items():
        few, many = median(by_size[small]), median(by_size[large])
        met.append(at_most(f"{name}: {many:.3g} over {few:.3g}", many / few, MOST_RATIO))
    return all(met)


if __name__ == "__main__":
    run_in_folder(trial)
