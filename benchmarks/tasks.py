"""Long tasks on a scripted model: through kills, as they grow, beside votes, and with many files.

python -m benchmarks.tasks kills|growth|votes|files [--seed N] [--together]
"""

import argparse
import asyncio
import statistics
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import httpx2
import psutil

from magi import Client
from magi_shared.contract.seats import COUNCIL
from magi_shared.stores.case_files import CaseFiles, batches
from magi_shared.telemetry import configure_logs
from testbed.child import until
from testbed.deployment import Deployment, deployed
from testbed.fleet import fleet, run_in_folder, serve
from testbed.long_task import MAIN, Job, through_kills, worker_apart, write_agents
from testbed.processes import magi_up, scripted_model
from testbed.scripted_model import API_KEY, Reply, ScriptedModel
from testbed.servers import empty_nats

MOST_GROWTH = 1.5
MOST_DELAY = 1.1
TASKS, TURNS, VOTES = 20, 3, 8


async def kills(seed: int, folder: Path) -> bool:
    tally, faults = await through_kills(folder, Job(300), 10, seed)
    for name in ("kills", "repeats", "evictions", "summary", "subagent_end", "evaluation"):
        print(f"{name:<14}{tally[name]}")
    print(*faults, sep="\n")
    return not faults and tally["summary"] >= 2 and bool(tally["evictions"])


async def growth(folder: Path) -> bool:
    async with worker_apart(folder) as (magi, _):
        [persona] = [p for p in psutil.Process().children() if "persona" in p.cmdline()]

        async def spent() -> tuple[float, float]:
            return await magi.bus.log.size() + await magi.bus.work.size(), sum(
                persona.cpu_times()[:2]
            )

        async def per_step(job: Job) -> list[float]:
            job.play_on(magi.model)
            before = await spent()
            result = await magi.client.wait(await job.submit(magi.client))
            if result.status != "completed":
                raise RuntimeError(f"The task went wrong: {result.error}")
            return [(b - a) / job.steps for a, b in zip(before, await spent(), strict=True)]

        await per_step(Job(25))
        ratios = []
        # The small pages fill the window only once in 1,000 steps, so each call outgrows the last.
        for chars in (5500, 500):
            short, long = [await per_step(Job(steps, chars)) for steps in (100, 1000)]
            stored, cpu = (b / a for a, b in zip(short, long, strict=True))
            print(f"pages of {chars} characters, per step at 100 and at 1,000 steps")
            print(f"  stored  {short[0]:,.0f} B, {long[0]:,.0f} B: {stored:.2f}")
            print(f"  CPU     {short[1] * 1000:.1f} ms, {long[1] * 1000:.1f} ms: {cpu:.2f}")
            ratios += [stored, cpu]
        return max(ratios) <= MOST_GROWTH


async def vote_seconds(client: Client) -> list[float]:
    """By the log's own times, since this process is busy playing the tasks' model."""
    seconds = []
    for _ in range(VOTES):
        closed = [event async for event in client.stream("Ship it?")][-1]
        if not (closed.result and closed.result.approved):
            raise RuntimeError(f"The vote went wrong: {closed}")
        seconds.append((closed.ts - closed.result.timestamp).total_seconds())
    return seconds


async def by_turns(job: Job, url: str) -> tuple[list[float], list[float]]:
    """With the tasks paused and running by turns, so that other load falls on both alike."""
    alone: list[float] = []
    beside: list[float] = []
    async with Client(url) as client, httpx2.AsyncClient(base_url=url, trust_env=False) as http:
        tasks = [await job.submit(client) for _ in range(TASKS)]

        async def all_are(status: str) -> bool:
            return all([(await client.result(task)).status == status for task in tasks])

        for _ in range(TURNS):
            for action, status, seconds in (
                ("pause", "waiting", alone),
                ("resume", "running", beside),
            ):
                for task in tasks:
                    (await http.post(f"/api/v1/cases/{task}/{action}")).raise_for_status()
                await until(f"the tasks to {action}", partial(all_are, status))
                seconds += await vote_seconds(client)
        # This is refused for a task that has ended by itself.
        await asyncio.gather(*map(client.cancel, tasks))
    return alone, beside


@asynccontextmanager
async def laid_out(folder: Path, env: dict[str, str], together: bool) -> AsyncIterator[str]:
    """MAGI in one process, or with the worker apart as in a deployment. Gives its URL."""
    if together:
        with magi_up(folder / "data", env=env) as magi:
            yield magi.url
        return
    commands = {name: serve(name) for name in ("gatekeeper", "judge", "gateway")} | {
        "personas": serve("persona", *(f"--agent={seat.agent}" for seat in COUNCIL)),
        "worker": serve("persona", "--agent=worker"),
    }
    async with (
        empty_nats() as nats,
        fleet(commands, folder, env | {"MAGI_NATS_URL": nats}) as members,
    ):
        yield members["gateway"].url


async def votes(together: bool, folder: Path) -> bool:
    """A vote's call takes 1 s, and a task's 5 s."""
    job = Job(100_000, seconds=5)
    async with ScriptedModel(job, keep_calls=False) as model:
        agents = write_agents(folder, base_url=model.url, api_key_env="ANTHROPIC_API_KEY")
        with scripted_model("--seconds=1") as voters:
            env = {"ANTHROPIC_BASE_URL": voters, "ANTHROPIC_API_KEY": API_KEY}
            async with laid_out(folder, env | {"MAGI_AGENTS": str(agents)}, together) as url:
                alone, beside = await by_turns(job, url)
    for name, seconds in (("alone", alone), (f"beside {TASKS} tasks", beside)):
        print(f"{name:<17}median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s")
    ratio = statistics.median(beside) / statistics.median(alone)
    print(f"ratio {ratio:.2f}, while the tasks took {len(job.asked[MAIN])} steps")
    return ratio <= MOST_DELAY


async def seconds_per_file(magi: Deployment, count: int) -> dict[str, float]:
    """To write them, for a task to list and search them all, and to copy them for a snapshot."""
    looks: list[tuple[str, dict[str, object]]] = [
        ("list_files", {"offset": count - 1}),
        ("search_files", {"pattern": f"^{count - 1}$"}),
    ]
    magi.model.script = lambda seen: (
        Reply(" ".join(result.content for result in seen.results) or "Done")
        if seen.step
        else Reply(calls=looks)
    )
    case_id = await magi.client.submit("Look", mode="task", paused=True)
    shelf, marks = CaseFiles(magi.bus, case_id), [time.perf_counter()]
    for batch in batches(range(count)):
        await asyncio.gather(*(shelf.write(f"/{n:05}", b"%d\n" % n, f"t{n}") for n in batch))
    marks.append(time.perf_counter())
    await magi.http.post(f"/api/v1/cases/{case_id}/resume")
    found = (await magi.client.wait(case_id)).response or ""
    marks.append(time.perf_counter())
    copy = await magi.client.ask("Again", mode="task", snapshot=case_id)
    marks.append(time.perf_counter())
    copied = (await magi.http.get(f"/api/v1/cases/{copy.case_id}/files")).json()["files"]
    if found.count(f"/{count - 1:05}") != 2 or len(copied) != count:
        raise RuntimeError(f"Files went missing: {found!r}, {len(copied)} copied")
    names = ("write", "list and search", "snapshot")
    return {name: (marks[n + 1] - marks[n]) / count for n, name in enumerate(names)}


async def files(_: Path) -> bool:
    async with deployed("gatekeeper", "persona", "judge", "gateway") as magi:
        _warm, few, many = [await seconds_per_file(magi, count) for count in (10, 1000, 10_000)]
    print("per file, among 1,000 and among 10,000")
    for name in few:
        times = f"{few[name] * 1000:.2f} ms, {many[name] * 1000:.2f} ms"
        print(f"  {name:<17}{times}: {many[name] / few[name]:.2f}")
    return all(many[name] / few[name] <= MOST_GROWTH for name in few)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["kills", "growth", "votes", "files"])
    parser.add_argument("--seed", type=int, default=1, help="for the kills")
    parser.add_argument("--together", action="store_true", help="votes and tasks in one process")
    arguments = parser.parse_args()
    configure_logs("error")
    trials: dict[str, Callable[[Path], Coroutine[None, None, bool]]] = {
        "kills": partial(kills, arguments.seed),
        "growth": growth,
        "votes": partial(votes, arguments.together),
        "files": files,
    }
    run_in_folder(trials[arguments.trial])
