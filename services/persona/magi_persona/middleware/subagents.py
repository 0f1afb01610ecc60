"""The `task` tool, which gives a part of the work to a fresh copy of the agent."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from magi_persona.prompting import prompt
from magi_persona.runtime.checkpoint_store import CheckpointStore
from magi_persona.runtime.interruptions import Stop, ToolError
from magi_persona.runtime.loop import work
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_persona.runtime.thread import Thread
from magi_persona.runtime.tool import Tool
from magi_persona.runtime.use import Use
from magi_shared.contract.files import clean, is_within
from magi_shared.contract.request import Filled
from magi_shared.models.vocabulary import Call, Message, ModelFailure

Only = Annotated[list[str] | None, Field(description="Only these. By default, all of yours")]


class Subagents(Middleware):
    max_depth: int = Field(2, ge=1, le=5)
    max_steps: int = Field(50, ge=1)
    timeout_s: float = Field(1800, gt=0, description="For each stretch of work between waits")

    def tools(self) -> Sequence[Tool]:
        return [Tool.of(self.task, timeout_s=None, resumable=True)]

    async def before_model(self, run: Run, call: Call) -> Call:
        if run.depth and run.step >= self.max_steps:
            raise Stop("max_steps", f"It reached its limit of {self.max_steps} steps.")
        return call

    async def task(
        self, use: Use, description: Filled, tools: Only = None, files: Only = None
    ) -> str:
        """Give a self-contained part of the work to a sub-agent, and get its final answer.

        It sees none of your messages, so describe the part in full. Several calls run at once.
        """
        parent, child = use.run, self._child(use, description, tools, files)
        assert child.checkpoints
        about = {"subagent_id": child.subagent_id, "tool_use_id": use.call.id}
        if not await child.checkpoints.load():
            parent.report("subagent_start", about | {"task": description})
            await child.save()
        try:
            async with asyncio.timeout(self.timeout_s):
                answer = await work(child)
        except (ModelFailure, TimeoutError) as failure:
            cause = str(failure) or f"It ran out of its {self.timeout_s:g} s."
            parent.report("subagent_end", about | {"result": cause, "is_error": True})
            raise ToolError(f"The sub-agent did not finish. {cause} Its files are kept.") from None
        parent.report("subagent_end", about | {"result": answer, "is_error": False})
        return answer

    def _child(self, use: Use, goal: str, tools: list[str] | None, files: list[str] | None) -> Run:
        parent, name = use.run, use.token[:12]
        if unknown := set(tools or ()) - set(parent.tools):
            raise ToolError(f"You have no tool {min(unknown)} to pass on")
        passed = set(parent.tools if tools is None else tools)
        if parent.depth + 1 >= self.max_depth:
            passed.discard("task")
        opening = Message("user", goal)
        brief = replace(
            parent.brief,
            system=prompt("subagent"),
            messages=(opening,),
            material="",
            schema=None,
            web_search=parent.brief.web_search and tools is None,
        )
        return Run(
            parent.seat,
            brief,
            [each for each in parent.middleware if each.in_subagents],
            {name: tool for name, tool in parent.tools.items() if name in passed},
            Thread(messages=[opening]),
            CheckpointStore(
                parent.seat.bus, parent.case_id, use.about["seat"], use.about["round"], name
            ),
            subagent_id=name,
            depth=parent.depth + 1,
            only_files=_narrowed(parent.only_files, files),
        )


def _narrowed(own: tuple[str, ...] | None, wanted: list[str] | None) -> tuple[str, ...] | None:
    if wanted is None:
        return own
    paths = tuple(map(clean, wanted))
    for path in paths:
        if own is not None and not any(is_within(path, folder) for folder in own):
            raise ToolError(f"{path} is not yours to pass on")
    return paths
