"""One call to a model, seen through throttling, silence and broken streams."""

import asyncio
import random
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from typing import assert_never

from pydantic_core import to_json

from magi_persona.voice import Voice
from magi_shared import telemetry
from magi_shared.contract.base import now
from magi_shared.contract.result import Usage
from magi_shared.models.vocabulary import Call, Model, ModelFailure, Reasoning, Text

_MAX_ANSWER_BYTES = 60_000
"""A result holds each seat's words twice, beside the question, and must fit one NATS message."""
_LONGEST_BACKOFF_S = 20


@dataclass(frozen=True)
class Patience:
    tries: int
    backoff_s: float
    silence_s: float | None
    deadline: datetime

    def pause(self, failure: ModelFailure, tries_made: int) -> float | None:
        """How long to wait before the next try, or None to give up."""
        # Silence is slow to find out, so it is given only one more chance.
        tries = min(self.tries, 2) if failure.problem.code == "timeout" else self.tries
        if not failure.transient or tries_made >= tries:
            return None
        backoff = min(self.backoff_s * 2.0 ** (tries_made - 1), _LONGEST_BACKOFF_S)
        pause = (failure.retry_after_s or 0) + backoff * random.uniform(0.5, 1.5)
        return pause if pause < (self.deadline - now()).total_seconds() else None


@dataclass(frozen=True)
class Line:
    """An agent's line to its model, for one case."""

    model: Model
    name: str
    patience: Patience
    voice: Voice

    async def call(self, call: Call, visible: Callable[[str], str] = str) -> str:
        """The whole answer. `visible` picks what to show out of the answer so far."""
        for tries_made in count(1):
            try:
                answer = await self._try(call, visible)
            except ModelFailure as failure:
                telemetry.MODEL_CALLS.labels(self.name, failure.problem.code).inc()
                if (pause := self.patience.pause(failure, tries_made)) is None:
                    raise
                self.voice.start_over()
                await asyncio.sleep(pause)
            else:
                break
        telemetry.MODEL_CALLS.labels(self.name, "ok").inc()
        return answer

    async def _try(self, call: Call, visible: Callable[[str], str]) -> str:
        answer, size, shown = "", 0, 0
        silence_s, clock = self.patience.silence_s, asyncio.get_running_loop().time
        try:
            async with (
                aclosing(self.model.stream(call)) as chunks,
                asyncio.timeout(silence_s) as wait,
            ):
                async for chunk in chunks:
                    wait.reschedule(silence_s and clock() + silence_s)
                    match chunk:
                        case Text(content):
                            answer += content
                            size += len(to_json(content)) - len('""')
                            if size > _MAX_ANSWER_BYTES:
                                message = (
                                    f"{self.name} wrote more than 60 kB. Ask something narrower."
                                )
                                raise ModelFailure("invalid_output", message)
                            fresh = visible(answer)[shown:]
                            shown += len(fresh)
                            self.voice.say(fresh)
                        case Reasoning(content):
                            self.voice.think(content)
                        case Usage():
                            self.voice.spend(chunk)
                        case _:
                            assert_never(chunk)
        except TimeoutError:
            message = (
                f"{self.name} was silent for {silence_s:g} s. Check it, or raise MAGI_SILENCE_S."
            )
            raise ModelFailure("timeout", message, transient=True) from None
        return answer
