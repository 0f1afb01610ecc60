"""A batch of 10,000 rows, interrupted half way, against one of 1,000, on the scripted model.

python -m benchmarks.batch [ROWS]

Each runs as a user's would with no server: MAGI's services are inside the command's process.
"""

import csv
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import psutil

from testbed.processes import MAGI, running, scripted_model
from testbed.scripted_model import API_KEY

MOST_RATIO = 1.3
SEATS = 3


@dataclass
class Spent:
    seconds: float = 0
    cpu_seconds: float = 0
    peak_mb: float = 0
    nats_peak_mb: float = 0


def calls(model: str) -> int:
    # It is plain HTTP, and loading certificates for each look would take a tenth of a core.
    return int(httpx2.get(f"{model}/calls", trust_env=False, verify=False).json())


def run(folder: Path, model: str, spent: Spent, interrupt_at: int | None) -> int:
    files = [str(folder / "in.csv"), f"--out={folder / 'out.csv'}", f"--data-dir={folder / 'data'}"]
    env = {"ANTHROPIC_BASE_URL": model, "ANTHROPIC_API_KEY": API_KEY}
    started, cpu = time.monotonic(), {}
    with running([*MAGI, "batch", *files, "--concurrency=32"], env) as batch:
        command = psutil.Process(batch.pid)
        while True:
            with suppress(psutil.Error):
                for process in (command, *command.children(recursive=True)):
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    mb = process.memory_info().rss / 2**20
                    if process == command:
                        spent.peak_mb = max(spent.peak_mb, mb)
                    elif process.name() == "nats-server":
                        spent.nats_peak_mb = max(spent.nats_peak_mb, mb)
            if interrupt_at and calls(model) >= interrupt_at:
                batch.send_signal(signal.SIGINT)
                interrupt_at = None
            with suppress(subprocess.TimeoutExpired):
                code = batch.wait(0.5)
                break
    spent.seconds += time.monotonic() - started
    spent.cpu_seconds += sum(cpu.values())
    return code


def measure(model: str, rows: int, interrupted: bool) -> Spent:
    spent, before = Spent(), calls(model)
    with TemporaryDirectory() as name:
        folder = Path(name)
        marks = ["", "[MELCHIOR:reject] [CASPER:reject]"]
        lines = [f"{row},Ship build {row}? {marks[row % 2]}\n" for row in range(rows)]
        (folder / "in.csv").write_text("id,question\n" + "".join(lines))
        codes = [run(folder, model, spent, before + SEATS * rows // 2)] if interrupted else []
        codes.append(run(folder, model, spent, None))
        with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            ruled = [(row["id"], row["magi_verdict"]) for row in csv.DictReader(file)]
    if codes != [130, 0][-len(codes) :]:
        raise RuntimeError(f"It exited with {codes}")
    if ruled != [(str(row), ("approved", "rejected")[row % 2]) for row in range(rows)]:
        raise RuntimeError("The rulings are wrong, or out of order")
    if (paid := calls(model) - before) != SEATS * rows:
        raise RuntimeError(f"{paid} model calls were made for {rows} rows")
    print(
        f"{rows:>6} rows, {paid} calls: a row takes {1000 * spent.seconds / rows:.1f} ms and "
        f"{1000 * spent.cpu_seconds / rows:.1f} ms of CPU. Peak {spent.peak_mb:.0f} MB, "
        f"and {spent.nats_peak_mb:.0f} MB in NATS",
        flush=True,
    )
    return spent


def main() -> int:
    # A shell's background job ignores Ctrl-C, and would pass that on to the batch.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    rows = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with scripted_model("--deltas=1") as model:
        small, large = measure(model, rows // 10, False), measure(model, rows, True)
    ratios = {
        "time a row": large.seconds / 10 / small.seconds,
        "CPU a row": large.cpu_seconds / 10 / small.cpu_seconds,
        "memory": large.peak_mb / small.peak_mb,
    }
    with_nats = (large.peak_mb + large.nats_peak_mb) / (small.peak_mb + small.nats_peak_mb)
    for name, ratio in (*ratios.items(), ("memory with NATS", with_nats)):
        print(f"{name:<18}{ratio:.2f}")
    return 0 if max(ratios.values()) <= MOST_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
