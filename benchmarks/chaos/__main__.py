"""Cases under seeded faults, on a three-node cluster, held against the promises.

    python -m benchmarks.chaos [--short] [--broken judge|gate|people] [--seed N] [--logs DIR]

It exits 1 on a breach, on a failed case with no fault behind it, or if too few cases complete.
"""

import argparse
import asyncio
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks.chaos import report
from benchmarks.chaos.checks import breaches
from benchmarks.chaos.clients import MIX
from benchmarks.chaos.errands import plan_errands
from benchmarks.chaos.evidence import Blow, Evidence, Plan
from benchmarks.chaos.faults import KINDS, Fault, deal, lie_in_wait, short_list
from benchmarks.chaos.stage import SERVICES, Stage, staged
from benchmarks.chaos.tracing import UNTRACED, shortfalls
from benchmarks.chaos.workload import plan_cases
from testbed.fleet import run_in_folder

LEAST_SHARE_SCRIPTED = 0.95

_CASES_AN_ERRAND = 10
_BREAKABLE = {
    "judge": ("judge", "judge-2"),
    "gate": ("agents", "personas"),
    "people": ("gateway", "gateway-2"),
}


async def play(stage: Stage, plans: Sequence[Plan], faults: Sequence[Fault], beat_s: float) -> None:
    """A fault to a beat. It strikes half way through the beat's cases, and may last into others."""
    busy: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
    began, errands = time.time(), iter(stage.playbook.errands.values())
    with_an_errand = {plan.case_id for plan in plans[::_CASES_AN_ERRAND]}

    async def strike(fault: Fault) -> None:
        await asyncio.sleep(beat_s / 2)
        await lie_in_wait(stage, fault)
        start = time.time()
        print(f"{start - began:5.0f} s  {fault.kind} {fault.target}, {fault.seconds:.0f} s")
        async with KINDS[fault.kind](stage, fault.target):
            await asyncio.sleep(fault.seconds)
        if fault.target == "nats":
            await stage.cluster.ready()
        stage.blows.append(Blow(fault.kind, fault.target, start, time.time()))
        busy[fault.target].release()

    async with asyncio.TaskGroup() as tasks:
        for beat, fault in enumerate(faults):
            await busy[fault.target].acquire()
            tasks.create_task(strike(fault))
            share = plans[len(plans) * beat // len(faults) : len(plans) * (beat + 1) // len(faults)]
            for plan in share:
                tasks.create_task(stage.clients.ask(plan))
                if plan.case_id in with_an_errand:
                    tasks.create_task(stage.send(next(errands)))
                await asyncio.sleep(beat_s / len(share))


def _share_of_errands_completed(evidence: Evidence) -> float:
    endings = [evidence.results.get(case_id, {}).get("status") for case_id in evidence.errands]
    return endings.count("completed") / len(endings)


async def run(options: argparse.Namespace, folder: Path) -> bool:
    if options.short:
        plans, faults, beat_s = plan_cases(150, MIX, options.seed), short_list(), 2.0
    else:
        plans = plan_cases(500 * options.rounds, MIX, options.seed)
        faults, beat_s = deal(options.rounds, options.seed), 4.0
    errands = plan_errands(len(plans) // _CASES_AN_ERRAND, options.seed)
    broken = {
        name: [sys.executable, "-m", "benchmarks.chaos.broken", *SERVICES[name][1:]]
        for name in _BREAKABLE.get(options.broken, ())
    }
    async with staged(plans, errands, folder, SERVICES | broken) as stage:
        await play(stage, plans, faults, beat_s)
        evidence = await stage.evidence()
    found, causes = breaches(evidence), shortfalls(evidence)
    report.show(evidence, found, causes)
    shares = (1 - len(causes) / len(plans), _share_of_errands_completed(evidence))
    enough = min(shares) >= LEAST_SHARE_SCRIPTED
    return enough and not found and UNTRACED not in causes.values()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--short", action="store_true", help="150 cases and each kind of fault")
    parser.add_argument("--rounds", type=int, default=4, help="each has 500 cases and every fault")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--broken", choices=_BREAKABLE, help="to see the checks fail")
    parser.add_argument("--logs", type=Path, help="a new folder in which to keep logs and stores")
    options = parser.parse_args()
    run_in_folder(lambda folder: run(options, folder), options.logs)
