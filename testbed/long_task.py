"""A long job for the built-in worker, and a persona process to kill while it runs.

The script keeps no place of its own. It reads its step from the history that it is sent, so work
that a checkpoint lost shows as a step asked for again.
"""

import asyncio
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from magi import Client, Event
from testbed.deployment import MODEL, Deployment, deployed
from testbed.fleet import Member, fleet, serve
from testbed.scripted_model import Reply, ScriptedModel, Seen

MAIN = "main"
SUBAGENT_STEPS = 3

_MET = {
    "criteria": [{"criterion": "", "evidence": "The log", "met": True}],
    "percentage": 50,
    "next_steps": [],
    "blockers": [],
}
_TOOLS = '''
async def fetch(page: int, chars: int) -> str:
    """A page of the archive."""
    return "".join(f"{page}:{n:<92}\\n" for n in range(chars // 90))[:chars]
'''


@dataclass
class Job:
    """Each step thinks, reads a page and appends to a log. Some also plan, evict or delegate."""

    steps: int
    chars: int = 5500
    """Of a page. At this size the worker summarises about every 110 steps."""
    every: int = 25
    """How often a result is evicted, and how often two sub-agents start."""
    seconds: float = 0
    asked: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The steps that each thread has asked for, in order."""
    stirred: asyncio.Event = field(default_factory=asyncio.Event)

    def __call__(self, seen: Seen) -> Reply:
        self.stirred.set()
        if seen.schema:
            return Reply(json.dumps(_MET))
        if "Summarise the work so far" in seen.prompt:
            return Reply("Every page so far was read and logged.")
        part = re.match(r"Part \S+", seen.messages[0][1])
        thread = part[0] if part else MAIN
        said = (text for role, text in reversed(seen.messages) if role == "assistant")
        step = int(next(said, "Step 0").split()[1]) + 1
        self.asked[thread].append(step)
        if step > (SUBAGENT_STEPS if part else self.steps):
            return Reply(f"Finished {thread}")
        log = {"path": f"/{thread}.log", "content": f"{step}\n", "append": True}
        calls = [("write_file", log), *([] if part else self._calls(step))]
        return Reply(f"Step {step}", f"On to {step}", calls, seconds=self.seconds, deltas=2)

    def _calls(self, step: int) -> list[tuple[str, dict[str, Any]]]:
        chars = 100_000 if step % self.every == 2 else self.chars
        calls: list[tuple[str, dict[str, Any]]] = [("fetch", {"page": step, "chars": chars})]
        if step % 3 == 0:
            todos = [{"content": f"To page {step}", "status": "completed"}, {"content": "The rest"}]
            calls.append(("write_todos", {"todos": todos}))
        if step % self.every == 0:
            calls += [("task", {"description": f"Part {step}{name}"}) for name in "ab"]
        return calls

    def play_on(self, model: ScriptedModel) -> None:
        def script(seen: Seen) -> Reply:
            # Each call holds the whole history.
            model.calls.clear()
            return self(seen)

        model.script = script

    async def submit(self, client: Client) -> str:
        limits = {"budget_usd": 10_000, "max_steps": 100_000}
        return await client.submit(
            "Read the archive", mode="task", success_criteria=["All is read"], **limits
        )


def write_agents(folder: Path, **more: str) -> Path:
    """The built-in worker with one more tool."""
    (agents := folder / "agents").mkdir()
    (agents / "archive.py").write_text(_TOOLS)
    (agents / "worker.yaml").write_text(json.dumps({"tools": ["archive:fetch"], **more}))
    return agents


@asynccontextmanager
async def worker_apart(folder: Path) -> AsyncIterator[tuple[Deployment, Member]]:
    command = serve("persona", "--agent=worker")
    async with deployed("gatekeeper", "judge", "gateway") as magi:
        env = magi.model.env | {
            "MAGI_NATS_URL": magi.nats_url,
            "MAGI_MODEL": MODEL,
            "MAGI_AGENTS": str(write_agents(folder)),
            "MAGI_ACK_WAIT_S": "2",
        }
        async with fleet({"persona": command}, folder, env) as members:
            yield magi, members["persona"]


async def through_kills(
    folder: Path, job: Job, kills: int, seed: int
) -> tuple[Counter[str], list[str]]:
    """What happened, by event type, and what went wrong."""
    chance, killed = random.Random(seed), 0

    async def kill(persona: Member) -> None:
        nonlocal killed
        # Every other kill is aimed at sub-agents, where the job has enough of them.
        delegating = range(job.every, job.steps, job.every)
        aimed = chance.sample(delegating, min(kills // 2, len(delegating)))
        anywhere = chance.sample(
            sorted(set(range(1, job.steps - 1)) - set(aimed)), kills - len(aimed)
        )
        for step in sorted([*aimed, *anywhere]):
            thread, due = (f"Part {step}a", 2) if step in aimed else (MAIN, step)
            while True:
                job.stirred.clear()
                await job.stirred.wait()
                if job.asked.get(thread, [0])[-1] >= due:
                    break
            await asyncio.sleep(chance.uniform(0, 0.03))
            await persona.stop()
            killed += 1
            await persona.start()

    async with worker_apart(folder) as (magi, persona):
        job.play_on(magi.model)
        killing = asyncio.create_task(kill(persona))
        case_id = await job.submit(magi.client)
        events = [event async for event in magi.client.events(case_id)]
        killing.cancel()
        tally = Counter(event.type for event in events)
        tally["kills"] = killed
        tally["repeats"] = sum(len(steps) - len(set(steps)) for steps in job.asked.values())
        files = (await magi.http.get(f"/api/v1/cases/{case_id}/files")).json()["files"]
        tally["evictions"] = sum(f["path"].startswith("/large_tool_results/") for f in files)
        faults = [*magi.model.objections, *_faults_in(job, events, killed)]
        for thread in job.asked:
            log = await magi.http.get(f"/api/v1/cases/{case_id}/files/{thread}.log")
            last = job.steps if thread == MAIN else SUBAGENT_STEPS
            if log.text.split() != [str(step) for step in range(1, last + 1)]:
                faults.append(f"The log of {thread} does not have each step once: {log.text!r}")
        return tally, faults + [f"Only {killed} kills came in time"] * (killed < kills)


def _faults_in(job: Job, events: list[Event], kills: int) -> list[str]:
    faults = []
    if not (result := events[-1].result) or result.response != f"Finished {MAIN}":
        faults.append(f"The task did not finish: {result}")
    for thread, steps in job.asked.items():
        if any(later < step for step, later in pairwise(steps)):
            faults.append(f"{thread} went back past the step in flight: {steps}")
        if len(steps) - len(set(steps)) > kills:
            faults.append(f"{thread} repeated more steps than there were kills: {steps}")
    uses, results = (
        Counter(event.model_dump()["tool_use_id"] for event in events if event.type == type)
        for type in ("tool_use", "tool_result")
    )
    if uses != results or max(uses.values()) > 1:
        faults.append("Not every call has one tool_use event and one tool_result")
    return faults + ["The agent was nudged" for event in events if event.type == "nudge"]
