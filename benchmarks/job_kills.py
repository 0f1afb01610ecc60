"""A job of 10,000 rows, whose server is killed with SIGKILL twice, on the scripted model.

python -m benchmarks.job_kills [ROWS]

Its council has one seat, so a row is one model call. Only rows in flight may be paid for twice.
"""

import csv
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.batch import calls
from testbed.processes import MAGI, environment, magi_up, scripted_model
from testbed.scripted_model import API_KEY

KILLS, CONCURRENCY = 2, 32
_STALLED_S = 120


def magi(folder: Path, *words: str) -> str:
    command = [*MAGI, *words, f"--data-dir={folder / 'data'}"]
    return subprocess.check_output(command, cwd=folder, env=environment(), text=True).strip()


def until_called(model: str, count: int) -> None:
    made, since = 0, time.monotonic()
    while made < count:
        time.sleep(0.25)
        if made < (made := calls(model)):
            since = time.monotonic()
        elif time.monotonic() - since > _STALLED_S:
            raise RuntimeError(f"The job stalled after {made} calls")


def kill_with_its_nats(pid: int) -> None:
    family = [server := psutil.Process(pid), *server.children(recursive=True)]
    for process in family:
        process.kill()


def run(folder: Path, model: str, rows: int) -> bool:
    (folder / "solo.yaml").write_text("seats: [melchior]\n")
    lines = [f"{row},Ship build {row}? {'[MELCHIOR:reject]' * (row % 2)}\n" for row in range(rows)]
    (folder / "in.csv").write_text("id,question\n" + "".join(lines))
    env, job = {"ANTHROPIC_BASE_URL": model, "ANTHROPIC_API_KEY": API_KEY}, ""
    for life in range(1, KILLS + 2):
        with magi_up(folder / "data", f"--councils={folder}", env=env) as up:
            asking = "--council=solo", f"--concurrency={CONCURRENCY}", "--detach"
            job = job or magi(folder, "batch", "in.csv", *asking)
            until_called(model, rows * life // (KILLS + 1))
            if life <= KILLS:
                kill_with_its_nats(up.process.pid)
                print(f"Killed after {calls(model):,} calls", flush=True)
            else:
                print(magi(folder, "jobs", "follow", job, "--out=out.csv"))
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        ruled = [(row["id"], row["magi_verdict"]) for row in csv.DictReader(file)]
    right = ruled == [(str(row), ("approved", "rejected")[row % 2]) for row in range(rows)]
    twice, in_flight = calls(model) - rows, KILLS * CONCURRENCY
    print(f"Every row has its own ruling, in order: {right}")
    print(f"Calls made twice: {twice}, of at most {in_flight} rows in flight")
    return right and 0 <= twice <= in_flight


def main() -> int:
    rows = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with scripted_model("--deltas=1") as model, TemporaryDirectory() as folder:
        return 0 if run(Path(folder), model, rows) else 1


if __name__ == "__main__":
    sys.exit(main())
