"""One NATS server against three replicas, in stream writes and in decisions a second.

python -m benchmarks.replication [--seconds N]

All of it shares one machine. So it also gives the CPU of each part, which is what a deployment
with a machine for each server can be planned on.
"""

import argparse
import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

from pydantic import SecretStr

from benchmarks.capacity import made
from benchmarks.gauges import cpu_seconds
from magi import Client
from magi_shared.bus import subjects
from magi_shared.bus.batches import Write
from magi_shared.bus.streams import CASES
from magi_shared.contract.request import new_id
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus, connect
from testbed.cluster import Cluster, nats_cluster
from testbed.deployment import MODEL
from testbed.fleet import fleet, run_in_folder, serve
from testbed.processes import scripted_model
from testbed.scripted_model import API_KEY

AT_ONCE, WRITERS, MESSAGE_BYTES = 200, 200, 400
_BATCH_WRITERS, _THREES = 20, 100
_SERVICES = {name: serve(name) for name in ("gatekeeper", "persona", "judge", "gateway")}
_SYNCS = {"1s": "each second", "always": "every write"}


@dataclass(frozen=True)
class Load:
    """What was done in some seconds, and the seconds of CPU that it took."""

    done: int
    writes: int
    seconds: float
    servers: list[float]
    services: float

    @property
    def rate(self) -> float:
        return self.done / self.seconds

    def servers_cpu(self, per_second: float, unit: str) -> str:
        busiest, total = (
            per_second * s / self.done for s in (max(self.servers), sum(self.servers))
        )
        return f"{busiest:.1f} {unit} of the busiest server's CPU and {total:.1f} {unit} of all"


async def under_load(
    cluster: Cluster, bus: Bus, pids: list[int], work: Callable[[], Awaitable[int]]
) -> Load:
    pids = [*(node.pid for node in cluster.nodes), *pids]
    before, first, start = [*map(cpu_seconds, pids)], await bus.log.last_seq(), time.monotonic()
    done = await work()
    seconds, used = (
        time.monotonic() - start,
        [cpu_seconds(p) - b for p, b in zip(pids, before, strict=True)],
    )
    size = len(cluster.nodes)
    return Load(done, await bus.log.last_seq() - first, seconds, used[:size], sum(used[size:]))


def settings_of(cluster: Cluster) -> Settings:
    return Settings(nats_url=tuple(map(SecretStr, cluster.urls)), nats_replicas=len(cluster.nodes))


async def write_chain(bus: Bus, number: int, until: float) -> None:
    """Conditional writes, each on top of the last, as a seat makes them."""
    text, chain = (subjects.seat(str(number), "A", 1, step) for step in ("text", "*"))
    last: int | None = 0
    while last is not None and time.monotonic() < until:
        last = await bus.log.append(text, bytes(MESSAGE_BYTES), after=last, chain=chain)


async def write_in_threes(bus: Bus, *, batched: bool) -> int:
    """MAGI itself sends a lone server no batch, and this shows why."""
    config = (await bus.js.stream_info(CASES)).config
    await bus.js.update_stream(replace(config, allow_atomic=True))
    bus.log.batches.in_use = batched

    async def write() -> None:
        for _ in range(_THREES):
            case_id, data = new_id(), bytes(MESSAGE_BYTES)
            three = [Write(subjects.case(case_id, f"part.{n}"), data) for n in range(3)]
            if batched and not await bus.log.append_together(three):
                raise RuntimeError("A batch was refused")
            for subject, data, *_conditions in () if batched else three:
                await bus.log.append(subject, data)

    await asyncio.gather(*(write() for _ in range(_BATCH_WRITERS)))
    return _BATCH_WRITERS * _THREES


async def writes(folder: Path, size: int, sync: str, seconds: float) -> float:
    async with (
        nats_cluster(folder, size, sync=sync) as cluster,
        connect(settings_of(cluster), "replication") as bus,
    ):

        async def write() -> int:
            until = time.monotonic() + seconds
            await asyncio.gather(*(write_chain(bus, number, until) for number in range(WRITERS)))
            return await bus.log.head()

        load = await under_load(cluster, bus, [], write)
        singly, batched = [
            await under_load(cluster, bus, [], partial(write_in_threes, bus, batched=batched))
            for batched in (False, True)
        ]
    for name, three in (("in turn", singly), ("as one batch", batched)):
        print(f"  Three writes {name} take {three.servers_cpu(1e6, 'µs')}")
    print(f"  {load.rate:,.0f} writes a second, each {load.servers_cpu(1e6, 'µs')}")
    return load.rate


async def decide(client: Client, seconds: float, *, stream: bool) -> int:
    """Every decision must have all its votes."""
    until = time.monotonic() + seconds

    async def one_by_one() -> int:
        done = 0
        while not done or time.monotonic() < until:
            result = await client.wait(
                await client.submit("Ship it?", **({} if stream else {"stream": False}))
            )
            if not (result.final and result.final.vote_count.approve == 3):
                raise RuntimeError(f"A case went wrong: {result}")
            done += 1
        return done

    return sum(await asyncio.gather(*(one_by_one() for _ in range(AT_ONCE))))


async def decisions(
    folder: Path, size: int, sync: str, seconds: float, env: Mapping[str, str]
) -> list[float]:
    async with nats_cluster(folder, size, sync=sync) as cluster:
        env = {**env, "MAGI_NATS_URL": ",".join(cluster.urls), "MAGI_NATS_REPLICAS": str(size)}
        async with (
            connect(settings_of(cluster), "replication") as bus,
            fleet(_SERVICES, folder, env) as members,
            Client(members["gateway"].url) as client,
        ):
            await decide(client, 0, stream=True)
            pids, rates = [member.pid for member in members.values()], []
            for stream, name in ((True, "streamed"), (False, "unwatched")):
                work = partial(decide, client, seconds, stream=stream)
                load = await under_load(cluster, bus, pids, work)
                print(
                    f"  {load.rate:.1f} {name} decisions a second, each "
                    f"{load.writes / load.done:.0f} writes, "
                    f"{1e3 * load.services / load.done:.1f} ms of the services' CPU, "
                    f"{load.servers_cpu(1e3, 'ms')}"
                )
                rates.append(load.rate)
    return rates


async def trial(folder: Path, seconds: float) -> bool:
    rates = {}
    with scripted_model("--seconds=0.9", "--deltas=60") as model:
        env = {
            "ANTHROPIC_BASE_URL": model,
            "ANTHROPIC_API_KEY": API_KEY,
            "MAGI_MODEL": MODEL,
            "MAGI_CONCURRENCY": str(AT_ONCE),
            "MAGI_RATE_PER_MINUTE": "1000000",
        }
        for sync, size in product(_SYNCS, (1, 3)):
            print(f"{'One server' if size == 1 else 'Three replicas'}, syncing {_SYNCS[sync]}:")
            rates[sync, size] = [
                await writes(made(folder / f"writes-{sync}-{size}"), size, sync, seconds / 2),
                *await decisions(made(folder / f"cases-{sync}-{size}"), size, sync, seconds, env),
            ]
    for sync, when in _SYNCS.items():
        ratios = (three / one for one, three in zip(rates[sync, 1], rates[sync, 3], strict=True))
        print(
            "Syncing {}, three replicas give {:.2f} of one server's writes, {:.2f} of its streamed "
            "decisions and {:.2f} of its unwatched ones".format(when, *ratios)
        )
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seconds", type=float, default=20, help="of each load of decisions")
    seconds = parser.parse_args().seconds
    run_in_folder(lambda folder: trial(folder, seconds))
