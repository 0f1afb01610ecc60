"""Starting a contender, and measuring a round of load on it."""

import asyncio
import json
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import platformdirs

from benchmarks.contest.job import QUESTION, Show, Timing, load
from benchmarks.gauges import cpu_seconds, percentile, resident_mib
from testbed.processes import environment, magi_up
from testbed.sockets import Socket, socket_to

_RIVALS = Path(__file__).parent / "rivals"
_SETTLE_S = 0.7
"""For work that follows the answer, such as the recorder's."""


class RivalFailed(Exception):
    pass


@dataclass(frozen=True)
class Round:
    cpu_ms: float
    p50_s: float
    p99_s: float
    first_text_ms: float
    memory_mib: float


@dataclass(frozen=True)
class Contender:
    pid: int
    ask: Callable[[int, int], Awaitable[list[Timing]]]

    async def round(self, at_once: int, each: int) -> Round:
        before = cpu_seconds(self.pid)
        timings = await self.ask(at_once, each)
        memory = resident_mib(self.pid)
        await asyncio.sleep(_SETTLE_S)
        whole = [timing.whole_s for timing in timings]
        return Round(
            cpu_ms=1000 * (cpu_seconds(self.pid) - before) / len(timings),
            p50_s=median(whole),
            p99_s=percentile(whole, 99),
            first_text_ms=1000 * median(timing.first_text_s for timing in timings),
            memory_mib=memory,
        )


@asynccontextmanager
async def magi(
    folder: Path, env: Mapping[str, str], *, watched: bool = True
) -> AsyncIterator[Contender]:
    """`magi up` as it comes, with a socket for each user."""

    async def decide(idle: list[Socket], show: Show) -> bool:
        socket = idle.pop()
        await socket.send("ask", question=QUESTION, stream=watched)
        while (event := await socket.receive())["type"] not in ("case_closed", "error"):
            if event["type"] == "thinking":
                show(event["content"])
        idle.append(socket)
        return bool(event["data"]["final"]["vote_count"]["approve"] == 3)

    async def ask(at_once: int, each: int) -> list[Timing]:
        async with AsyncExitStack() as opened:
            idle = [await opened.enter_async_context(socket_to(up.url)) for _ in range(at_once)]
            return await load(partial(decide, idle), at_once, each)

    with magi_up(folder, env={**env, "MAGI_CONCURRENCY": "500"}) as up:
        yield Contender(up.process.pid, ask)


def python_with(requirements: str) -> Path:
    folder = platformdirs.user_cache_path("magi") / "rivals" / requirements
    subprocess.run(["uv", "venv", "-q", "--allow-existing", folder], check=True)
    wanted = ["--compile-bytecode", "-r", str(_RIVALS / f"{requirements}.txt")]
    subprocess.run(["uv", "pip", "install", "-q", "-p", folder, *wanted], check=True)
    return folder / "bin" / "python"


@asynccontextmanager
async def rival(python: Path, env: Mapping[str, str], *arguments: str) -> AsyncIterator[Contender]:
    process = await asyncio.create_subprocess_exec(
        *(str(python), "-m", "benchmarks.contest.rivals", *arguments),
        env=environment(env),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        limit=1 << 24,
    )

    async def ask(at_once: int, each: int) -> list[Timing]:
        assert process.stdin
        assert process.stdout
        process.stdin.write(f"{at_once} {each}\n".encode())
        if not (timings := await process.stdout.readline()):
            raise RivalFailed(f"{arguments[0]} failed with {at_once} at once. Its error is above")
        return [Timing(*each) for each in json.loads(timings)]

    try:
        yield Contender(process.pid, ask)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
