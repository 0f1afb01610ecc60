"""A batch under a provider's rate limit, on two replicas, with a gate asking beside it.

    python -m benchmarks.pace [--rows 200] [--per-minute 300] [--kind bucket|window]
                              [--tells limits|retry-after|nothing]

It exits 1 if a row loses a seat, the batch uses under 90% of the limit, over one call in ten is
refused, or an ask waits longer than three calls take at the limit, plus a second.
"""

import argparse
import asyncio
import csv
import time
from dataclasses import replace
from pathlib import Path

from magi import Client
from magi_shared.jobs import cancel
from testbed.deployment import MODEL
from testbed.fleet import fleet, run_in_folder, serve
from testbed.processes import MAGI, environment
from testbed.scripted_model import RateLimit, ScriptedModel, default
from testbed.servers import empty_nats

_CALL_S, _BETWEEN_ASKS_S = 0.3, 10
_SERVICES = {
    **{name: serve(name) for name in ("gatekeeper", "judge", "gateway", "persona")},
    "persona-2": serve("persona"),
}


async def keep_asking(url: str, waits: list[float]) -> None:
    async with Client(url) as client:
        while True:
            await asyncio.sleep(_BETWEEN_ASKS_S)
            started = time.monotonic()
            final = (await client.ask("Ship it?")).final
            whole = final and not final.degraded
            waits.append(time.monotonic() - started - _CALL_S if whole else float("inf"))


async def batch(url: str, folder: Path, rows: int, concurrency: int) -> int:
    """Gives how many rows have all three votes."""
    questions = "\n".join(["question", *(f"Ship {row}?" for row in range(rows))])
    (folder / "in.csv").write_text(questions)
    command = "batch", "in.csv", "--out=out.csv", f"--url={url}", f"--concurrency={concurrency}"
    process = await asyncio.create_subprocess_exec(*MAGI, *command, cwd=folder, env=environment())
    await process.wait()
    ruled = csv.DictReader((folder / "out.csv").read_text("utf-8-sig").splitlines())
    return sum(list(row.values()).count("approve") == 3 for row in ruled)


async def run(options: argparse.Namespace, folder: Path) -> bool:
    limit = RateLimit(
        options.per_minute, options.kind, burst_s=options.burst_s, tells=options.tells
    )
    model = ScriptedModel(lambda seen: replace(default(seen), seconds=_CALL_S), keep_calls=False)
    model.limit, waits = limit, list[float]()
    async with model, empty_nats() as nats:
        env = model.env | {"MAGI_MODEL": MODEL, "MAGI_NATS_URL": nats}
        async with fleet(_SERVICES, folder, env) as services:
            url = services["gateway"].url
            asking = asyncio.create_task(keep_asking(url, waits))
            whole = await batch(url, folder, options.rows, options.concurrency)
            await cancel(asking)
    refused = limit.refused / (limit.refused + len(limit.taken))
    longest, allowed = max(waits, default=0), 3 * 60 / options.per_minute + 1
    print(f"{whole} of {options.rows} rows have every seat")
    print(f"{limit.share_used():.1%} of the limit used, and {refused:.1%} of calls refused")
    print(f"The longest wait of {len(waits)} asks: {longest:.2f} s, of {allowed:.2f} s allowed")
    thrifty = limit.share_used() >= 0.9 and refused <= 0.1
    return whole == options.rows and thrifty and longest <= allowed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--concurrency", type=int, default=8)
    parser.add_argument("--per-minute", type=float, default=300)
    parser.add_argument("--kind", choices=["bucket", "window"], default="bucket")
    parser.add_argument("--burst-s", type=float, default=60, help="seconds' worth at once")
    parser.add_argument("--tells", choices=["limits", "retry-after", "nothing"], default="limits")
    options = parser.parse_args()
    run_in_folder(lambda folder: run(options, folder))
