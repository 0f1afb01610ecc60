"""Asking an agent's models for a ballot and a tool call, from where it runs. For `magi doctor`."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from nats.aio.msg import Msg

from magi_persona.config.agent import Agent
from magi_persona.model_pool import ModelPool, PooledModel
from magi_persona.prompting import prompt
from magi_shared.contract.base import Frozen, now
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.domain.ballots.yes_no import BALLOT_SCHEMA, Ballot
from magi_shared.models.clock import Clock
from magi_shared.models.model_caller import ModelCaller
from magi_shared.models.output_sink import SilentSink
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


class ProbeReport(Frozen):
    agent: str
    fallback: bool
    has_tools: bool = False
    models: list[Tried]


class _WouldDownload(Exception):
    pass


def probe_subject(agent: str) -> str:
    return f"magi.checkup.{agent}"


class ModelProbe:
    def __init__(self, pool: ModelPool, settings: Settings) -> None:
        self._pool, self._settings = pool, settings
        self._trying: dict[PooledModel, asyncio.Task[Tried]] = {}

    async def answer(self, agent: Agent, message: Msg) -> None:
        await message.respond((await self.report(agent)).model_dump_json().encode())

    async def report(self, agent: Agent) -> ProbeReport:
        pooled_models = [
            self._pool.get(agent, name) for name in agent.allowed_models(self._settings)
        ]
        for pooled in pooled_models:
            # Agents that share a model, and are asked together, share the call.
            if pooled not in self._trying or self._trying[pooled].done():
                self._trying[pooled] = asyncio.create_task(self._try(pooled))
        models = await asyncio.gather(*(self._trying[pooled] for pooled in pooled_models))
        return ProbeReport(
            agent=agent.name,
            fallback=agent.falls_back(self._settings),
            has_tools=bool(agent.own_tools or agent.mcp_servers),
            models=models,
        )

    async def _try(self, pooled: PooledModel) -> Tried:
        if pooled.local and _needs_download(pooled.name):
            return Tried(model=pooled.name, untried="it has not been downloaded yet")
        patience_s = LONGEST_TRY_S if pooled.endpoint.slow else _QUICK_TRY_S
        clock = Clock(now() + timedelta(seconds=patience_s))
        caller = pooled.caller(
            self._settings.model_copy(update={"model_tries": 1}), clock, SilentSink()
        )
        try:
            await pooled.model.prepare()
            async with asyncio.timeout(patience_s):
                if pooled.tiny:
                    await pooled.tiny.weigh(_asking("checkup_vote"), ["approve"])
                    return Tried(model=pooled.name, tool_fault=str(pooled.tiny.cannot_call_tools()))
                await caller.fill(
                    _asking("checkup_vote", schema=BALLOT_SCHEMA), partial(filled, Ballot)
                )
                return Tried(model=pooled.name, voted=True, tool_fault=await _tool_fault(caller))
        except TimeoutError:
            fault = (
                f"{pooled.name} gave no answer in {patience_s:g} s. Check its server and its URL"
            )
            return Tried(model=pooled.name, fault=fault)
        except ModelFailure as failure:
            return Tried(model=pooled.name, fault=failure.problem.message)


async def _tool_fault(caller: ModelCaller) -> str | None:
    call = _asking("checkup_tool", tools=(_TOOL,))
    try:
        # As in real work, a model that botches its call is held to the form the second time.
        for constrain in (False, True):
            made = (await caller.call(replace(call, constrain=constrain))).end.calls
            if any(each.name == _TOOL.name and not each.fault for each in made):
                return None
    except ModelFailure as failure:
        return failure.problem.message
    return f"{caller.name} was asked to call a tool, and did not"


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
