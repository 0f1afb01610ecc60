"""A ruling by the local model, against the same generations run directly on llama.cpp's server.

    python -m benchmarks.local_overhead [--questions N] [--threads 1 2]

The direct server is tried at each setting, and its fastest then takes turns with `magi up`.
Times mean little on a busy machine, so CPU is shown too: for MAGI, that of all its processes.
"""

import argparse
import asyncio
import csv
import os
import statistics
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import aiohttp
import psutil

import magi
from magi_persona.config.agent_files import load_agents
from magi_persona.tiny import TinyConfig
from magi_persona.tiny.voting import prompt
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.contract.seats import COUNCIL
from magi_shared.models.local.hub import locate
from magi_shared.models.openai_request import request
from testbed.processes import magi_up, running

TARGET = 1.15
SLOTS = {"one slot": (1, True), "three slots": (3, False), "three slots, one cache": (3, True)}
SERVER = """
import sys, xllamacpp
given = xllamacpp.CommonParams()
given.model.path, threads, slots, unified = sys.argv[1], *map(int, sys.argv[2:])
given.cpuparams.n_threads = given.cpuparams_batch.n_threads = threads
given.n_parallel, given.kv_unified, given.n_ctx = slots, bool(unified), 4096
given.hostnames, given.port, given.verbosity, given.cache_idle_slots = ["127.0.0.1"], 0, 1, False
server = xllamacpp.Server(given)
print(server.listening_address, flush=True)
__import__("threading").Event().wait()
"""


@dataclass
class Contender:
    rule: Callable[[str], Awaitable[int]]
    """Gives the number of tokens written."""
    process: psutil.Process
    seconds: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)
    tokens: int = 0

    async def measure(self, question: str) -> None:
        cpu, start = self._cpu(), time.perf_counter()
        self.tokens += await self.rule(question)
        self.seconds.append(time.perf_counter() - start)
        self.cpu.append(self._cpu() - cpu)

    def _cpu(self) -> float:
        family = [self.process, *self.process.children(recursive=True)]
        return sum(each.cpu_times().user + each.cpu_times().system for each in family)


async def seat(http: aiohttp.ClientSession, config: TinyConfig, slot: int, question: str) -> int:
    async def post(route: str, **body: object) -> Any:
        async with http.post(route, json=body, raise_for_status=True) as response:
            return await response.json()

    call = prompt(config, question)
    text = (await post("/apply-template", messages=request("", call)["messages"]))["prompt"]
    once = {"n_predict": 1, "n_probs": 40, "temperature": 0}
    return int((await post("/completion", prompt=text, id_slot=slot, **once))["tokens_predicted"])


@asynccontextmanager
async def direct(model: Path, threads: int, layout: str) -> AsyncIterator[Contender]:
    slots, unified = SLOTS[layout]
    agents = {agent.name: agent for agent in load_agents(None)}
    configs = [config for each in COUNCIL if (config := agents[each.agent].tiny)]

    async def rule(question: str) -> int:
        if slots == 1:
            return sum([await seat(http, config, 0, question) for config in configs])
        seats = (seat(http, config, slot, question) for slot, config in enumerate(configs))
        return sum(await asyncio.gather(*seats))

    settings = map(str, (model, threads, slots, int(unified)))
    with running([sys.executable, "-c", SERVER, *settings]) as process:
        assert process.stdout
        url, fresh = process.stdout.readline().strip(), aiohttp.TCPConnector(force_close=True)
        async with aiohttp.ClientSession(
            url, connector=fresh, timeout=aiohttp.ClientTimeout()
        ) as http:
            yield Contender(rule, psutil.Process(process.pid))


@asynccontextmanager
async def through_magi(model: str) -> AsyncIterator[Contender]:
    async def rule(question: str) -> int:
        result = await client.ask(question, deadline_s=1800)
        if result.usage.output_tokens != len(COUNCIL):
            raise RuntimeError(f"Not every seat was heard: {result}")
        return result.usage.output_tokens

    with TemporaryDirectory() as folder, magi_up(Path(folder), env={"MAGI_MODEL": model}) as up:
        async with magi.Client(up.url) as client:
            yield Contender(rule, psutil.Process(up.process.pid))


async def main(name: str, count: int, threads: list[int], layouts: list[str]) -> int:
    with (Path(__file__).parent / "data/tuning.csv").open(encoding="utf-8") as file:
        warm_up, *questions = [row["question"] for row in csv.DictReader(file)][: count + 1]
    model = locate(ModelSpec.parse(name).id, lambda *_: None)

    trials = dict.fromkeys(product(threads, layouts), 0.0)
    for setting in trials if len(trials) > 1 else ():
        async with direct(model, *setting) as server:
            await server.rule(warm_up)
            for question in questions[:2]:
                await server.measure(question)
        trials[setting] = statistics.mean(server.seconds)
        print(f"{setting}: {trials[setting]:.2f} s, {statistics.mean(server.cpu):.2f} s of CPU")
    best = min(trials, key=trials.__getitem__)

    async with direct(model, *best) as bare, through_magi(name) as ours:
        await bare.rule(warm_up)
        await ours.rule(warm_up)
        for index, question in enumerate(questions):
            for contender in (bare, ours) if index % 2 else (ours, bare):
                await contender.measure(question)
    for label, each in ((f"Direct {best}", bare), ("MAGI", ours)):
        seconds, cpu = statistics.mean(each.seconds), statistics.mean(each.cpu)
        print(f"{label}: {seconds:.2f} s and {cpu:.2f} s of CPU a ruling; {each.tokens} tokens")
    ratio = sum(ours.seconds) / sum(bare.seconds)
    ratios = [a / b for a, b in zip(ours.seconds, bare.seconds, strict=True)]
    print(f"Time: {ratio:.2f} times ({min(ratios):.2f} to {max(ratios):.2f}); target {TARGET}")
    print(f"CPU: {sum(ours.cpu) / sum(bare.cpu):.2f} times. Load: {psutil.getloadavg()[0]:.1f}")
    return 0 if ratio <= TARGET else 1


if __name__ == "__main__":
    cores = os.cpu_count() or 1
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--questions", type=int, default=10)
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({cores - 1 or 1, cores}))
    parser.add_argument("--slots", nargs="+", choices=SLOTS, default=list(SLOTS))
    options = parser.parse_args()
    sys.exit(asyncio.run(main(options.model, options.questions, options.threads, options.slots)))
