"""What more replicas of the personas give, and what a decision stores.

python -m benchmarks.capacity
"""

import time
from collections.abc import Mapping
from pathlib import Path

from pydantic import SecretStr

from magi import Client
from magi._runtime.nats_server import nats_server
from magi_shared.bus.streams import CASES
from magi_shared.contract.seats import COUNCIL
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from testbed.fleet import fleet, run_in_folder, serve
from testbed.processes import scripted_model
from testbed.scripted_model import API_KEY

SLOTS, CASES_A_SLOT = 2, 20
LEAST_GAIN = 3.5


async def throughput(folder: Path, replicas: int, env: Mapping[str, str]) -> float:
    commands = {name: serve(name) for name in ("gatekeeper", "judge", "gateway")} | {
        f"{seat.agent}-{number}": serve("persona", f"--agent={seat.agent}")
        for seat in COUNCIL
        for number in range(replicas)
    }
    count = replicas * SLOTS * CASES_A_SLOT
    async with (
        nats_server(None, port=0, fsync=False) as server,
        fleet(commands, folder, {**env, "MAGI_NATS_URL": server.url}) as members,
        connect(Settings(nats_url=(SecretStr(server.url),)), "capacity") as bus,
        Client(members["gateway"].url) as client,
    ):
        start = time.perf_counter()
        ids = [await client.submit("Ship it?") for _ in range(count)]
        results = [await client.wait(case_id) for case_id in ids]
        rate = count / (time.perf_counter() - start)
        assert all(result.final and result.final.vote_count.approve == 3 for result in results)
        stored = (await bus.js.stream_info(CASES)).state
    each = f"{stored.messages / count:.0f} messages and {stored.bytes / count / 1000:.1f} kB"
    print(f"{replicas} of each persona: {rate:.2f} decisions a second, each storing {each}")
    return rate


def made(folder: Path) -> Path:
    folder.mkdir()
    return folder


async def trial(folder: Path) -> bool:
    with scripted_model("--seconds=0.9", "--deltas=60") as model:
        env = {
            "ANTHROPIC_BASE_URL": model,
            "ANTHROPIC_API_KEY": API_KEY,
            "MAGI_CONCURRENCY": str(SLOTS),
        }
        one, four = [await throughput(made(folder / str(count)), count, env) for count in (1, 4)]
    print(f"Four replicas give {four / one:.2f} times one (at least {LEAST_GAIN})")
    return four / one >= LEAST_GAIN


if __name__ == "__main__":
    run_in_folder(trial)
