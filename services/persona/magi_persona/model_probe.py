"""Asking an agent's models for a ballot and a tool call, from where it runs. For `magi doctor`."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from nats.aio.msg import Msg

from magi_persona.ballot import BALLOT_SCHEMA, Ballot
from magi_persona.config.agent import Agent
from magi_persona.model_pool import Stable, Stall
from magi_persona.prompting import prompt
from magi_shared.contract.base import Frozen, now
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.clock import Clock
from magi_shared.models.model_caller import Line
from magi_shared.models.output_sink import Unheard
from magi_shared.models.replies import filled
from magi_shared.models.vocabulary import Call, Message, ModelFailure, ToolSpec
from magi_shared.settings import Settings

LONGEST_TRY_S = 300

_QUICK_TRY_S = 60
_NUMBER = {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]}
_TOOL = ToolSpec("look_up_order", "Find an order by its number.", _NUMBER)


class Tried(Frozen):
    model: str
    fault: str | None = None
    untried: str | None = None
    """Why no call was made."""
    voted: bool = False
    tool_fault: str | None = None
    """Why it made no tool call, though it answers."""


class Report(Frozen):
    agent: str
    fallback: bool
    has_tools: bool = False
    models: list[Tried]


class _WouldDownload(Exception):
    pass


def checkup_subject(agent: str) -> str:
    return f"magi.checkup.{agent}"


class Checkup:
    def __init__(self, stable: Stable, settings: Settings) -> None:
        self._stable, self._settings = stable, settings
        self._trying: dict[Stall, asyncio.Task[Tried]] = {}

    async def answer(self, agent: Agent, message: Msg) -> None:
        await message.respond((await self.report(agent)).model_dump_json().encode())

    async def report(self, agent: Agent) -> Report:
        stalls = [self._stable.stall(agent, name) for name in agent.allowed_models(self._settings)]
        for stall in stalls:
            # Agents that share a model, and are asked together, share the call.
            if stall not in self._trying or self._trying[stall].done():
                self._trying[stall] = asyncio.create_task(self._try(stall))
        models = await asyncio.gather(*(self._trying[stall] for stall in stalls))
        return Report(
            agent=agent.name,
            fallback=agent.falls_back(self._settings),
            has_tools=bool(agent.own_tools or agent.mcp_servers),
            models=models,
        )

    async def _try(self, stall: Stall) -> Tried:
        if stall.local and _needs_download(stall.name):
            return Tried(model=stall.name, untried="it has not been downloaded yet")
        patience_s = LONGEST_TRY_S if stall.endpoint.slow else _QUICK_TRY_S
        clock = Clock(now() + timedelta(seconds=patience_s))
        line = stall.line(self._settings.model_copy(update={"model_tries": 1}), clock, Unheard())
        try:
            await stall.model.prepare()
            async with asyncio.timeout(patience_s):
                if stall.tiny:
                    await stall.tiny.weigh(_asking("checkup_vote"), ["approve"])
                    return Tried(model=stall.name, tool_fault=str(stall.tiny.cannot_call_tools()))
                await line.fill(
                    _asking("checkup_vote", schema=BALLOT_SCHEMA), partial(filled, Ballot)
                )
                return Tried(model=stall.name, voted=True, tool_fault=await _tool_fault(line))
        except TimeoutError:
            fault = f"{stall.name} gave no answer in {patience_s:g} s. Check its server and its URL"
            return Tried(model=stall.name, fault=fault)
        except ModelFailure as failure:
            return Tried(model=stall.name, fault=failure.problem.message)


async def _tool_fault(line: Line) -> str | None:
    call = _asking("checkup_tool", tools=(_TOOL,))
    try:
        # As in real work, a model that botches its call is held to the form the second time.
        for constrain in (False, True):
            made = (await line.call(replace(call, constrain=constrain))).turn.calls
            if any(each.name == _TOOL.name and not each.fault for each in made):
                return None
    except ModelFailure as failure:
        return failure.problem.message
    return f"{line.name} was asked to call a tool, and did not"


def _asking(question: str, **fields: Any) -> Call:
    return Call("Be brief.", (Message("user", prompt(question)),), max_tokens=1000, **fields)


def _needs_download(model: str) -> bool:
    from magi_shared.models.local.hub import NoModel, locate

    def stop(*_: object) -> None:
        """Progress is reported before anything is fetched."""
        raise _WouldDownload

    try:
        locate(ModelSpec.parse(model).id, stop)
    except _WouldDownload:
        return True
    except NoModel:
        pass  # The call will say what is wrong with the name.
    return False
