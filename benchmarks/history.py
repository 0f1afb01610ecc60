"""Opening the history with 100,000 cases against 10,000, through the gateway.

    python -m benchmarks.history [--postgres]

Two deployments run side by side and are asked in turn, so that both meet the same noise.
Their logs hold each case's claim and outcome, and the recorder fills each database from its log.
"""

import argparse
import asyncio
import random
import sys
import time
from contextlib import AsyncExitStack
from datetime import timedelta

from magi_shared.bus import subjects
from magi_shared.telemetry import configure_logs
from testbed.archive import NOON, claim, decided
from testbed.deployment import Deployment, deployed
from testbed.postgres import postgres

SIZES = (10_000, 100_000)
MOST_RATIO = 2
ROUNDS = 60

_WORDS = ["deploy", "merge", "revert", "release", "rotate", "billing", "cache", "移行", "障害"]
_REASON = "The change is small, the tests cover it, and it can be undone within minutes. " * 2

OPENINGS = {
    "unfiltered": "",
    "verdict": "verdict=rejected",
    "verdict that no case has": "verdict=held",
    "mode that no case has": "mode=chat",
    "split": "split=true",
    "verdict and split": "verdict=approved&split=true",
    "one early day": "since=2026-03-05&until=2026-03-05",
    "conversation": "conversation_id=case-77",
    "a page far back": "cursor={cursor}",
}
SCANS = {
    "search, common word": "q=deploy",
    "search, no match": "q=灯台",
    "two filters that never meet": "mode=judge&verdict=approved&status=failed",
}


async def fill(magi: Deployment, size: int) -> None:
    chance = random.Random(1)

    async def file(number: int) -> None:
        question = f"Should we {' '.join(chance.sample(_WORDS, 3))}, as in ticket {number}?"
        asked = claim(f"case-{number}", question, at=NOON + timedelta(minutes=number))
        [approvals] = chance.choices([3, 2, 1, 0], [60, 15, 5, 20])
        for record in (asked, decided(asked, approvals, _REASON)):
            subject = subjects.state(record.case_id, record.kind)
            await magi.bus.js.publish(subject, record.model_dump_json().encode(), timeout=60)

    for start in range(0, size, 200):
        await asyncio.gather(*map(file, range(start, start + 200)))
    started = time.perf_counter()
    await magi.start("recorder")
    while not (progress := (await magi.http.get("/api/v1/rebuild")).json())["caught_up"]:
        pass
    assert progress["cases"] == size
    print(f"{size:,} cases recorded from the log in {time.perf_counter() - started:.0f} s")


async def fastest_ms(deployments: list[Deployment], query: str) -> list[float]:
    """Not the median: a busy machine adds the same wait to both, which flatters the ratio."""
    times: list[list[float]] = [[] for _ in deployments]
    for _ in range(ROUNDS):
        for magi, taken in zip(deployments, times, strict=True):
            started = time.perf_counter()
            (await magi.http.get(f"/api/v1/cases?{query}")).raise_for_status()
            taken.append(1000 * (time.perf_counter() - started))
    return [min(taken) for taken in times]


async def measure(on_postgres: bool) -> bool:
    async with AsyncExitStack() as running:
        deployments = []
        for size in SIZES:
            url = running.enter_context(postgres()).url if on_postgres else None
            magi = await running.enter_async_context(deployed("gateway", database_url=url))
            await fill(magi, size)
            deployments.append(magi)
        early = await deployments[0].http.get("/api/v1/cases?until=2026-03-05")
        cursor = early.json()["next_cursor"]

        print(f"\n{'fastest, ms':<30}{SIZES[0]:>9,}{SIZES[1]:>9,}{'ratio':>7}")
        ratios = {}
        for name, query in (OPENINGS | SCANS).items():
            few, many = await fastest_ms(deployments, query.format(cursor=cursor))
            ratios[name] = many / few
            print(f"{name:<30}{few:>9.1f}{many:>9.1f}{ratios[name]:>7.2f}", flush=True)
    worst = max(ratios[name] for name in OPENINGS)
    print(f"\nWorst ratio for opening the history: {worst:.2f} (target: at most {MOST_RATIO})")
    return worst <= MOST_RATIO


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    configure_logs("error")
    return 0 if asyncio.run(measure(parser.parse_args().postgres)) else 1


if __name__ == "__main__":
    sys.exit(main())
