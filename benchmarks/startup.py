"""How long the `magi` command takes to start, as ratios to bare imports in the same run.

    uv run python -m benchmarks.startup [--repeats 15] [--by cpu]

Each command runs until it exits or its first request arrives at a listener on loopback, which
never answers. CPU time includes that of its child processes, and is the steadier figure on a
busy machine. The contenders take turns, so that each meets the same conditions.
"""

import argparse
import os
import select
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import psutil

from testbed.processes import MAGI, environment

_PATIENCE_S = 120


@dataclass(frozen=True)
class Contender:
    name: str
    command: Sequence[str]
    calls_out: bool = False
    baseline: str | None = None
    target: float | None = None


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float


_CLI, _SDK = "import typer, rich", "import anthropic"
CONTENDERS = (
    Contender(_CLI, (sys.executable, "-c", _CLI)),
    Contender(_SDK, (sys.executable, "-c", _SDK)),
    Contender("magi --help", (*MAGI, "--help"), False, _CLI, 2),
    Contender("magi ask --url", (*MAGI, "ask", "Go?", "--url={url}"), True, _CLI, 7),
    Contender("cold magi ask", (*MAGI, "ask", "Go?"), True, _SDK, 1.5),
)


def run(contender: Contender) -> Timing:
    with socket.create_server(("127.0.0.1", 0)) as listener, TemporaryDirectory() as folder:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        hosted = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
        env = environment(hosted | {"MAGI_DATA_DIR": str(Path(folder, "data"))})
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [word.replace("{url}", url) for word in contender.command]
        began = time.perf_counter()
        with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
            if not contender.calls_out:
                _, status, usage = os.wait4(process.pid, 0)
                if status:
                    raise RuntimeError(f"{contender.name} failed")
                return Timing(time.perf_counter() - began, usage.ru_utime + usage.ru_stime)
            try:
                return _until_its_request(listener, psutil.Process(process.pid), began)
            finally:
                _end(psutil.Process(process.pid))


def _until_its_request(listener: socket.socket, process: psutil.Process, began: float) -> Timing:
    listener.settimeout(_PATIENCE_S)
    connection, _ = listener.accept()
    with connection:
        select.select([connection], [], [], _PATIENCE_S)
        wall = time.perf_counter() - began
        process.suspend()
        if not (first := connection.recv(64)).startswith(b"POST"):
            raise RuntimeError(f"The first request was {first!r}")
        return Timing(wall, sum(map(_cpu, [process, *process.children(recursive=True)])))


def _cpu(process: psutil.Process) -> float:
    """Linux's scheduler counts nanoseconds, where the portable figure is in ticks of 10 ms."""
    times = process.cpu_times()
    threads = list(Path(f"/proc/{process.pid}/task").glob("*/schedstat"))
    exact = sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
    own = max(exact, times.user + times.system)
    return float(own + times.children_user + times.children_system)


def _end(process: psutil.Process) -> None:
    """Its NATS server sees that, and stops by itself."""
    children = process.children(recursive=True)
    process.kill()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            while child.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.01)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--by", choices=["wall", "cpu"], default="wall", help="What is judged")
    options = parser.parse_args()
    # The first round writes bytecode and warms the disk's cache, and is left out.
    rounds = [{c.name: run(c) for c in CONTENDERS} for _ in range(max(options.repeats, 2) + 1)][1:]
    print(f"{'':20}{'wall ms':>9}{'CPU ms':>9}{'wall ratio':>20}{'CPU ratio':>20}{'target':>8}")
    missed = False
    for contender in CONTENDERS:
        line = f"{contender.name:20}"
        for clock in ("wall", "cpu"):
            line += f"{median(getattr(r[contender.name], clock) for r in rounds) * 1000:9.0f}"
        if contender.baseline and contender.target:
            for clock in ("wall", "cpu"):
                ratios = [
                    getattr(r[contender.name], clock) / getattr(r[contender.baseline], clock)
                    for r in rounds
                ]
                low, middle, high = quantiles(ratios, method="inclusive")
                line += f"{middle:.2f} ({low:.2f}-{high:.2f})".rjust(20)
                missed |= clock == options.by and middle > contender.target
            line += f"{contender.target:8g}"
        print(line)
    print(f"Medians and quartiles of {len(rounds)} rounds. Load average {os.getloadavg()[0]:.1f}.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
