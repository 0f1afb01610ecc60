"""Runs one rival. For each line `AT_ONCE EACH` that it reads, it prints the timings as JSON."""

import asyncio
import json
import sys
from importlib import import_module

import uvloop

from benchmarks.contest.job import load


async def serve(name: str, *options: str) -> None:
    async with import_module(f"{__package__}.{name}").council(*options) as decide:
        while order := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await load(decide, *map(int, order.split()))), flush=True)


uvloop.run(serve(*sys.argv[1:]))
