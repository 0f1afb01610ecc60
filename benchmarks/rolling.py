"""A rolling restart of every service and NATS node, under load, which must fail no case.

    python -m benchmarks.rolling [--logs DIR]

Each process gets SIGTERM and has ended before its successor starts, so a service that has one
replica is away for a while.
"""

import argparse
import asyncio
import time
from pathlib import Path
from signal import SIGTERM

from benchmarks.chaos import report
from benchmarks.chaos.checks import breaches
from benchmarks.chaos.clients import MIX
from benchmarks.chaos.evidence import Blow, Plan
from benchmarks.chaos.journal import read_evidence
from benchmarks.chaos.stage import EVIDENCE, Stage, staged
from benchmarks.chaos.tracing import shortfalls
from benchmarks.chaos.workload import plan_cases
from testbed.fleet import run_in_folder

CASES_PER_S = 5
_BETWEEN_S = 3
_MOST_CASES = 5000


async def restart_each(stage: Stage) -> bool:
    """Whether every process ended cleanly."""
    codes = []
    for process in (*stage.services.values(), *stage.cluster.nodes):
        await asyncio.sleep(_BETWEEN_S)
        start = time.time()
        codes.append(await process.stop(SIGTERM))
        print(f"{process.name} exited {codes[-1]} after {time.time() - start:.1f} s")
        await process.start()
        await process.ready()
        stage.journal.note("blows", Blow("restart", process.name, start, time.time()))
    return not any(codes)


async def load(stage: Stage, plans: list[Plan], restarts: asyncio.Task[bool]) -> None:
    """Ask until the restarts are over."""
    async with asyncio.TaskGroup() as clients:
        for plan in plans:
            if restarts.done():
                break
            clients.create_task(stage.clients.ask(plan))
            await asyncio.sleep(1 / CASES_PER_S)


async def run(folder: Path) -> bool:
    plans = plan_cases(_MOST_CASES, MIX, seed=1, mishaps=False)
    async with staged(plans, [], folder) as stage:
        async with asyncio.TaskGroup() as tasks:
            restarts = tasks.create_task(restart_each(stage))
            await load(stage, plans, restarts)
        await stage.take_stock()
    evidence = read_evidence(folder / EVIDENCE)
    found, causes = breaches(evidence), shortfalls(evidence)
    report.show(evidence, found, causes)
    finals = [result["final"] for result in evidence.results.values()]
    degraded = sum(not final or final["degraded"] for final in finals)
    print(f"{degraded} cases lost a vote")
    return restarts.result() and not (found or causes or degraded)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--logs", type=Path, help="a new folder for the logs and the evidence")
    run_in_folder(run, parser.parse_args().logs)
