"""Under a memory cap: how soon each limit refuses, and whether memory stays flat.

python -m benchmarks.limits [--cases 20000] [--logs DIR]
"""

import argparse
import asyncio
import json
import resource
import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
from websockets.exceptions import ConnectionClosed

from magi import Client
from magi_shared.contract.request import MAX_REQUEST_BYTES
from magi_shared.settings import Settings
from testbed.child import Child
from testbed.cluster import Node, nats_cluster
from testbed.deployment import MODEL
from testbed.fleet import Member, fleet, run_in_folder, serve
from testbed.scripted_model import ScriptedModel, vote
from testbed.sockets import Socket, socket_to

MEMORY_CAP = 512 << 20
LONGEST_REFUSAL_S = 1
MOST_GROWTH = 1.1
MOST_SLOWING = 1.5

_SERVICES = ("gatekeeper", "persona", "judge", "gateway", "recorder")
_KEY = "a-dummy-key-for-the-limits-benchmark"
_SIGNED = {"Authorization": f"Bearer {_KEY}"}
_TRIES = 20
_MAX_STREAMS: int = Settings.model_fields["max_streams"].default
_BULKY = {"question": "Ship it?", "context": "x" * 400_000}


class Missed(Exception):
    """A limit did not hold as it is documented."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Missed(otherwise)


@dataclass(frozen=True)
class Rig:
    nats: Node
    services: dict[str, Member]
    model: ScriptedModel
    http: httpx2.AsyncClient
    client: Client

    @asynccontextmanager
    async def socket(self, **options: object) -> AsyncIterator[Socket]:
        url = self.services["gateway"].url
        async with socket_to(url, additional_headers=_SIGNED, **options) as socket:
            yield socket

    async def post(self, body: object, key: str = _KEY) -> httpx2.Response:
        content = body if isinstance(body, str) else json.dumps(body)
        headers = {"Authorization": f"Bearer {key}"}
        return await self.http.post("/api/v1/cases", content=content, headers=headers)

    async def new_key(self, **limits: float) -> str:
        created = await self.http.post("/api/v1/keys", json={"owner": "admin", **limits})
        return str(created.json()["key"])

    async def refusal(self, body: object, status: int, words: str, key: str = _KEY) -> float:
        """The slowest of several refusals, in seconds."""

        async def refused() -> None:
            answer = await self.post(body, key)
            said = f"{answer.status_code} {answer.text[:200]}"
            expect(answer.status_code == status and words in answer.text, f"got {said}")

        return max([await timed(refused) for _ in range(_TRIES)])

    async def fill(self, body: object, most: int, key: str = _KEY) -> list[str]:
        """Ask until one is refused. Gives the cases that got in."""
        admitted: list[str] = []
        while (answer := await self.post(body, key)).is_success:
            admitted.append(answer.json()["case_id"])
            expect(len(admitted) <= most, f"{len(admitted)} cases got in")
        return admitted

    async def finish(self, case_ids: list[str]) -> None:
        results = await asyncio.gather(*map(self.client.wait, case_ids))
        expect(results and all(result.approved for result in results), "an open case failed")

    @contextmanager
    def holding_cases_open(self) -> Iterator[None]:
        script, gate = self.model.script, asyncio.Event()
        self.model.script = lambda _: vote(gate=gate)
        try:
            yield
        finally:
            self.model.script = script
            gate.set()

    @asynccontextmanager
    async def gateway_with(self, **settings: int) -> AsyncIterator[None]:
        gateway = self.services["gateway"]
        usual = gateway.env
        gateway.env = usual | {f"MAGI_{name.upper()}": str(n) for name, n in settings.items()}
        await _restart(gateway)
        try:
            yield
        finally:
            gateway.env = usual
            await _restart(gateway)


async def _restart(process: Child) -> None:
    expect(not process.crashed, f"{process.name} has ended")
    await process.stop()
    await process.start()
    await process.ready()


async def timed(step: Callable[[], Awaitable[object]]) -> float:
    start = time.perf_counter()
    await step()
    return time.perf_counter() - start


async def request_size(rig: Rig) -> float:
    bodies = ("x" * (MAX_REQUEST_BYTES + 1), "x" * (8 << 20))
    return max([await rig.refusal(body, 413, "too_large") for body in bodies])


async def json_depth(rig: Rig) -> float:
    return await rig.refusal('{"question":' + "[" * 250_000 + "]" * 250_000 + "}", 400, "nested")


async def rate(rig: Rig) -> float:
    key = await rig.new_key(rate_per_minute=5)
    admitted = await rig.fill("Ship it?", most=5, key=key)
    seconds = await rig.refusal("Ship it?", 429, "times a minute", key)
    await rig.finish(admitted)
    return seconds


async def daily_spend(rig: Rig) -> float:
    key = await rig.new_key(daily_usd=0.0001)
    await rig.finish([(await rig.post("Ship it?", key)).json()["case_id"]])
    return await rig.refusal("Ship it?", 429, "for the day", key)


async def sockets(rig: Rig) -> float:
    async def one_too_many() -> None:
        async with rig.socket() as socket:
            expect(await _close_code(socket) == 1013, "it was not closed with 1013")

    async with AsyncExitStack() as held:
        for _ in range(_MAX_STREAMS):
            last = await held.enter_async_context(rig.socket())
        await last.send("ask", question="Ship it?")
        await last.until("case_closed")
        return max([await timed(one_too_many) for _ in range(_TRIES)])


async def queue_depth(rig: Rig) -> float:
    async with rig.gateway_with(max_queue=200):
        with rig.holding_cases_open():
            # The depth is sampled, and a case between two queues can be missed.
            admitted = await rig.fill("Ship it?", most=400)
            print(f"  {len(admitted)} cases got into a queue of 200")
            seconds = await rig.refusal("Ship it?", 503, "queue is full")
        await rig.finish(admitted)
    return seconds


async def full_store(rig: Rig) -> float:
    stored = (await rig.nats.report("jsz"))["bytes"]
    async with rig.gateway_with(max_store_bytes=stored + (4 << 20)):
        with rig.holding_cases_open():
            admitted = await rig.fill(_BULKY, most=100)
            seconds = await rig.refusal("Ship it?", 503, "store is full")
        await rig.finish(admitted)
        print(f"  {len(admitted)} open cases finished in a full store")
    return seconds


async def slow_reader(rig: Rig) -> float:
    """It is timed from when it reads again: a close cannot overtake what was sent before it."""

    async def others() -> list[float]:
        return [await timed(lambda: rig.client.ask(**_BULKY)) for _ in range(50)]

    before = await others()
    async with rig.socket(max_queue=1, ping_interval=None) as slow:
        await slow.send("subscribe", case_id="*")
        beside = await others()
        start = time.perf_counter()
        expect(await _close_code(slow) == 1013, "it was not closed with 1013")
        seconds = time.perf_counter() - start
    slowing = statistics.median(beside) / statistics.median(before + await others())
    print(f"  beside a slow reader, a case takes {slowing:.2f} times as long")
    expect(slowing <= MOST_SLOWING, "the others were slowed")
    return seconds


async def _close_code(socket: Socket) -> int | None:
    try:
        while True:
            await socket.receive()
    except ConnectionClosed as closed:
        return closed.rcvd.code if closed.rcvd else None
    except TimeoutError:
        return None


LIMITS = (
    request_size,
    json_depth,
    rate,
    daily_spend,
    sockets,
    queue_depth,
    full_store,
    slow_reader,
)


async def soak(rig: Rig, cases: int) -> None:
    """A quarter of the cases over each route, 32 at a time."""
    left = iter(range(cases))

    async def over_one_socket() -> None:
        async with rig.socket() as socket:
            for _ in left:
                await socket.send("ask", question="Ship it?")
                closed = (await socket.until("case_closed"))[-1]
                expect(closed["data"]["status"] == "completed", "a case failed")

    async def over_a_socket_each() -> None:
        for _ in left:
            async with rig.socket() as socket:
                await socket.send("ask", question="Ship it?")
                closed = (await socket.until("case_closed"))[-1]
                expect(closed["data"]["status"] == "completed", "a case failed")

    async def by_waiting() -> None:
        for _ in left:
            answer = await rig.http.post("/api/v1/cases?wait=true", content="Ship it?")
            expect(answer.json().get("status") == "completed", "a case failed")

    async def over_sse() -> None:
        for _ in left:
            expect((await rig.client.ask("Ship it?")).approved, "a case failed")

    async with asyncio.TaskGroup() as clients:
        for way in (over_one_socket, over_a_socket_each, by_waiting, over_sse) * 8:
            clients.create_task(way())


async def memory_is_flat(rig: Rig, cases: int) -> bool:
    """The first quarter fills the caches, and the end is held against that."""
    processes = [*rig.services.values(), rig.nats]
    print(f"\n{'MiB resident':>14}", *(f"{process.name:>11}" for process in processes))
    rows = []
    for quarter in range(5):
        if quarter:
            await soak(rig, cases // 4)
        rows.append([process.resident_mib() for process in processes])
        print(f"{quarter * (cases // 4):>8} cases", *(f"{mib:11.1f}" for mib in rows[-1]))
    growth = [last / warm for warm, last in zip(rows[1], rows[-1], strict=True)]
    print(f"{'last / second':>14}", *(f"{ratio:11.3f}" for ratio in growth))
    store = await rig.nats.report("jsz")
    print(f"NATS, which is not capped, holds {store['messages']} messages", end=" ")
    print(f"in {store['bytes'] / 2**20:.0f} MiB")
    return max(growth[:-1]) <= MOST_GROWTH


@asynccontextmanager
async def rigged(folder: Path) -> AsyncIterator[Rig]:
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        model = await enter(ScriptedModel(lambda _: vote(deltas=2), keep_calls=False))
        [nats] = (await enter(nats_cluster(folder, size=1))).nodes
        env = model.env | {
            "MAGI_MODEL": MODEL,
            "MAGI_NATS_URL": nats.url,
            "MAGI_BOOTSTRAP_KEY": _KEY,
            "MAGI_RATE_PER_MINUTE": "1000000",
        }
        services = await enter(fleet({n: serve(n) for n in _SERVICES}, folder, env, MEMORY_CAP))
        url = services["gateway"].url
        http = httpx2.AsyncClient(base_url=url, headers=_SIGNED, trust_env=False, timeout=60)
        yield Rig(nats, services, model, await enter(http), await enter(Client(url, api_key=_KEY)))


async def run(cases: int, folder: Path) -> bool:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    slowest = 0.0
    async with rigged(folder) as rig:
        # First, so that no growth can hide in what the bursts below leave free.
        flat = await memory_is_flat(rig, cases)
        print()
        for limit in LIMITS:
            seconds = await limit(rig)
            print(f"{limit.__name__}: refused within {seconds * 1000:.0f} ms")
            slowest = max(slowest, seconds)
        crashed = [name for name, service in rig.services.items() if service.crashed]
        expect(not crashed, f"{crashed} ended")
    return flat and slowest <= LONGEST_REFUSAL_S


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--logs", type=Path, help="a new folder in which to keep logs and stores")
    options = parser.parse_args()
    run_in_folder(lambda folder: run(options.cases, folder), options.logs)
