"""One call to a model, seen through throttling, silence and broken streams."""

import asyncio
import random
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count

from pydantic_core import to_json

from magi_persona.voice import Aside, Voice
from magi_shared import telemetry
from magi_shared.contract.base import now
from magi_shared.contract.result import Usage
from magi_shared.models.vocabulary import Call, Model, ModelFailure, Reasoning, Searched, Text, Turn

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


Sieve = Callable[[Text | Reasoning], Text | Reasoning | None]


@dataclass(frozen=True)
class Said:
    text: str
    turn: Turn
    tokens: int
    """In and out, and so the size of the history with this answer in it."""


@dataclass(frozen=True)
class Line:
    """An agent's line to its model, for one case."""

    model: Model
    name: str
    patience: Patience
    voice: Voice

    def aside(self) -> "Line":
        return replace(self, voice=Aside(self.voice))

    async def call(
        self, call: Call, visible: Callable[[str], str] = str, sieve: Sieve = lambda chunk: chunk
    ) -> Said:
        """The whole answer. `visible` picks what to show out of the answer so far."""
        for tries_made in count(1):
            try:
                answer = await self._try(call, visible, sieve)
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

    async def _try(self, call: Call, visible: Callable[[str], str], sieve: Sieve) -> Said:
        answer, size, shown, turn, tokens = "", 0, 0, Turn(), 0
        silence_s, clock = self.patience.silence_s, asyncio.get_running_loop().time
        try:
            async with (
                aclosing(self.model.stream(call)) as chunks,
                asyncio.timeout(silence_s) as wait,
            ):
                async for chunk in chunks:
                    # A little further than need be, so that not every chunk sets a timer.
                    if silence_s and (wait.when() or 0) < clock() + silence_s:
                        wait.reschedule(clock() + 1.02 * silence_s)
                    match sieve(chunk) if isinstance(chunk, Text | Reasoning) else chunk:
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
                        case Searched() as search:
                            self.voice.searched(search)
                        case Turn() as ending:
                            turn = ending
                        case Usage() as usage:
                            self.voice.spend(usage)
                            tokens = usage.input_tokens + usage.output_tokens
        except TimeoutError:
            message = (
                f"{self.name} was silent for {silence_s:g} s. Check it, or raise MAGI_SILENCE_S."
            )
            raise ModelFailure("timeout", message, transient=True) from None
        return Said(answer, turn, tokens)
