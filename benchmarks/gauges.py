"""What the benchmarks read off a process and its children, and how they judge it."""

import math
from collections.abc import Sequence

import psutil


def _family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def cpu_seconds(pid: int) -> float:
    return sum(times.user + times.system for times in map(psutil.Process.cpu_times, _family(pid)))


def resident_mib(pid: int) -> float:
    return sum(process.memory_info().rss for process in _family(pid)) / 2**20


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[math.ceil(share / 100 * len(values)) - 1]


def at_most(name: str, ratio: float, target: float) -> bool:
    print(
        f"{name:<58}{ratio:>7.3f}  at most {target:<5.3g} {'met' if ratio <= target else 'MISSED'}"
    )
    return ratio <= target
