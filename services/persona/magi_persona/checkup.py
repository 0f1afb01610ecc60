"""Trying an agent's models with a tiny call, from where the agent runs. For `magi doctor`."""

import asyncio
from contextlib import aclosing

from nats.aio.msg import Msg

from magi_persona.agent import Agent
from magi_persona.stable import Stable, Stall
from magi_shared.contract.base import Frozen
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.vocabulary import Call, Message, ModelFailure
from magi_shared.settings import Settings

LONGEST_TRY_S = 60

_CALL = Call("Answer in one word.", (Message("user", "Say OK."),), max_tokens=16)
_ANSWERED_BADLY = ("invalid_output", "refusal")
"""The key and the address work, which is all that is asked."""


class Tried(Frozen):
    model: str
    fault: str | None = None
    untried: str | None = None
    """Why no call was made."""


class Report(Frozen):
    agent: str
    fallback: bool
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
        return Report(agent=agent.name, fallback=agent.falls_back(self._settings), models=models)

    async def _try(self, stall: Stall) -> Tried:
        if stall.local and _needs_download(stall.name):
            return Tried(model=stall.name, untried="it has not been downloaded yet")
        patience_s = LONGEST_TRY_S if stall.local else min(self._settings.silence_s, LONGEST_TRY_S)
        try:
            if not stall.local:
                await stall.model.prepare()  # Importing an SDK is not the model's silence.
            async with asyncio.timeout(patience_s), aclosing(stall.model.stream(_CALL)) as chunks:
                async for _ in chunks:
                    pass
        except TimeoutError:
            fault = f"{stall.name} gave no answer in {patience_s:g} s. Check its server and its URL"
            return Tried(model=stall.name, fault=fault)
        except ModelFailure as failure:
            if failure.problem.code not in _ANSWERED_BADLY:
                return Tried(model=stall.name, fault=failure.problem.message)
        return Tried(model=stall.name)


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
