"""Cases under seeded faults, on a three-node cluster, held against the promises.

    python -m benchmarks.chaos [--short] [--broken judge|gate|gateway] [--seed N] [--logs DIR]
    python -m benchmarks.chaos --check DIR

It exits 1 on a breach, on a failed case with no fault behind it, or if too few cases complete.
A run that fails keeps its logs and evidence, which `--check` holds against the promises again.
"""

import argparse
import asyncio
import os
import secrets
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks.chaos import report
from benchmarks.chaos.checks import breaches
from benchmarks.chaos.clients import MIX
from benchmarks.chaos.errands import plan_errands
from benchmarks.chaos.evidence import Blow, Evidence, Plan, Spree
from benchmarks.chaos.faults import KINDS, lie_in_wait
from benchmarks.chaos.journal import read_evidence
from benchmarks.chaos.schedule import SHORT, Fault, deal
from benchmarks.chaos.stage import EVIDENCE, SERVICES, Stage, staged
from benchmarks.chaos.tracing import UNTRACED, shortfalls
from benchmarks.chaos.workload import plan_cases, plan_sprees
from testbed.fleet import run_in_folder

LEAST_SHARE_SCRIPTED = 0.95

_CASES_AN_ERRAND, _CASES_A_SPREE = 10, 250
_MOST_OPEN = 400
"""Beyond this the run waits, so that a slow machine takes longer and does not drown."""
_BREAKABLE = {
    "judge": ("judge", "judge-2"),
    "gate": ("agents", "personas"),
    "gateway": ("gateway", "gateway-2"),
}


async def play(
    stage: Stage,
    plans: Sequence[Plan],
    sprees: Sequence[Spree],
    faults: Sequence[Fault],
    beat_s: float,
    window: int,
) -> None:
    """A fault to a beat. It strikes half way through the beat's cases, and may last into others."""
    busy: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
    began, errands = time.time(), iter(stage.playbook.errands.values())
    with_an_errand = {plan.case_id for plan in plans[::_CASES_AN_ERRAND]}

    starts = (plan.case_id for plan in plans[:: len(plans) // len(sprees)])
    spree_at = dict(zip(starts, sprees, strict=False))
    room = asyncio.Semaphore(_MOST_OPEN)

    async def strike(fault: Fault) -> None:
        await asyncio.sleep(beat_s / 2)
        await lie_in_wait(stage, fault)
        if fault.kind not in stage.lacks:
            start = time.time()
            print(f"{start - began:5.0f} s  {fault}", flush=True)
            async with KINDS[fault.kind](stage, fault):
                await asyncio.sleep(fault.seconds)
            if fault.target == "nats":
                await stage.cluster.ready()
            blow = Blow(fault.kind, fault.target, start, time.time(), fault.ahead_s)
            stage.journal.note("blows", blow)
        for target in fault.targets:
            busy[target].release()

    def next_fault() -> Fault:
        """One whose target is still busy lets another within the `window` go first."""
        free = (f for f in to_come[:window] if not any(busy[t].locked() for t in f.targets))
        to_come.remove(fault := next(free, to_come[0]))
        return fault

    to_come = list(faults)
    async with asyncio.TaskGroup() as tasks:
        for beat in range(len(faults)):
            fault = next_fault()
            for target in fault.targets:
                await busy[target].acquire()
            tasks.create_task(strike(fault))
            share = plans[len(plans) * beat // len(faults) : len(plans) * (beat + 1) // len(faults)]
            opening = time.monotonic()
            for number, plan in enumerate(share, 1):
                await room.acquire()
                asking = tasks.create_task(stage.clients.ask(plan))
                asking.add_done_callback(lambda _: room.release())
                if plan.case_id in with_an_errand:
                    tasks.create_task(stage.send(next(errands)))
                if spree := spree_at.get(plan.case_id):
                    tasks.create_task(stage.spenders.spend(spree))
                await asyncio.sleep(opening + beat_s * number / len(share) - time.monotonic())


def _share_of_errands_completed(evidence: Evidence) -> float:
    endings = [evidence.results.get(case_id, {}).get("status") for case_id in evidence.errands]
    return endings.count("completed") / len(endings)


def check(folder: Path) -> bool:
    evidence = read_evidence(folder / EVIDENCE)
    found, causes = breaches(evidence), shortfalls(evidence)
    report.show(evidence, found, causes)
    shares = (1 - len(causes) / len(evidence.plans), _share_of_errands_completed(evidence))
    enough = min(shares) >= LEAST_SHARE_SCRIPTED
    return enough and not found and UNTRACED not in causes.values()


async def run(options: argparse.Namespace, folder: Path) -> bool:
    if options.short:
        plans, faults = plan_cases(150, MIX, options.seed), list(SHORT)
        beat_s, window, archive_after_s = 2, 1, 40
    else:
        plans = plan_cases(1000 * options.rounds, MIX, options.seed)
        faults = deal(options.rounds, options.seed)
        beat_s, window, archive_after_s = 3, 4, 120
    errands = plan_errands(len(plans) // _CASES_AN_ERRAND, options.seed)
    sprees = plan_sprees(max(len(plans) // _CASES_A_SPREE, 2), options.seed)
    broken = {
        name: [sys.executable, "-m", "benchmarks.chaos.broken", *SERVICES[name][1:]]
        for name in _BREAKABLE.get(options.broken, ())
    }
    async with staged(plans, errands, folder, SERVICES | broken, archive_after_s) as stage:
        _say_what_is_left_out(stage)
        for spree in sprees:
            await stage.hand_out(spree)
        await play(stage, plans, sprees, faults, beat_s, window)
        await stage.take_stock()
    passed = check(folder)
    _say_what_is_left_out(stage)
    return passed


def _say_what_is_left_out(stage: Stage) -> None:
    for kind, needed in stage.lacks.items():
        if os.environ.get("CI"):
            raise RuntimeError(f"The fault '{kind}' needs {needed}")
        print(f"LEFT OUT: every fault of the kind '{kind}'. It needs {needed}")


async def _run_and_keep_if_failed(options: argparse.Namespace, folder: Path) -> bool:
    passed = False
    try:
        passed = await run(options, folder)
    finally:
        if passed and not options.logs:
            shutil.rmtree(folder)
        else:
            print(f"\nThe logs and the evidence are in {folder}")
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--short", action="store_true", help="150 cases and each kind of fault")
    parser.add_argument("--rounds", type=int, default=10, help="each has 1,000 cases and 50 faults")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--broken", choices=_BREAKABLE, help="to see the checks fail")
    parser.add_argument("--logs", type=Path, help="a new folder for the logs and the evidence")
    parser.add_argument("--check", type=Path, help="the folder of an earlier run, to check again")
    options = parser.parse_args()
    if options.check:
        if not (options.check / EVIDENCE / "plans.jsonl").exists():
            parser.error(f"{options.check} holds no evidence of a run")
        sys.exit(0 if check(options.check) else 1)
    keep = options.logs or Path(tempfile.gettempdir(), f"magi-chaos-{secrets.token_hex(4)}")
    run_in_folder(lambda folder: _run_and_keep_if_failed(options, folder), keep)
