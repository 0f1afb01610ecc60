"""One call to a model, seen through throttling, silence and broken streams."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from pydantic_core import to_json

from magi_shared import telemetry
from magi_shared.contract.result import Usage
from magi_shared.domain import local_speed
from magi_shared.models.clock import Clock
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.metering import Meter
from magi_shared.models.output_sink import HiddenSink, OutputSink
from magi_shared.models.pace import MINUTE
from magi_shared.models.pacer import Pacer, Ticket
from magi_shared.models.prompting import prompt
from magi_shared.models.replies import BadForm, LeadingThought
from magi_shared.models.vocabulary import (
    Call,
    Chunk,
    KeepAlive,
    LimitsStated,
    Message,
    Model,
    ModelFailure,
    PromptRead,
    Reasoning,
    ReplyEnd,
    Retraction,
    Searched,
    Text,
)
from magi_shared.settings import Settings

T = TypeVar("T")

NOTHING = "(nothing)"
"""Stands for an empty answer, which no provider takes back."""

_MAX_ANSWER_BYTES = 60_000
"""A result holds each seat's words twice, beside the question, and must fit one NATS message."""
_LONGEST_BACKOFF_S = 20
_ONLY_PINGS_S = 300


@dataclass(frozen=True)
class RetryPolicy:
    tries: int
    backoff_s: float
    silence_s: float | None
    reads_slowly: bool
    """The first word may take as long as a processor takes to read the prompt."""
    clock: Clock

    @classmethod
    def for_model(cls, endpoint: Endpoint, settings: Settings, clock: Clock) -> Self:
        """MAGI's own engine is watched by its process, and may be busy with another seat."""
        silence_s = None if endpoint.spec.provider == "local" else settings.silence_s
        by_default = settings.silence_s == Settings.model_fields["silence_s"].default
        slowly = endpoint.slow and by_default
        return cls(settings.model_tries, settings.backoff_s, silence_s, slowly, clock)

    def first_word_s(self, call: Call) -> float | None:
        if self.silence_s and self.reads_slowly:
            return self.silence_s + round(local_speed.reading_s(call.characters))
        return self.silence_s

    def pause(self, failure: ModelFailure, tries_made: int) -> float | None:
        """How long to wait before the next try, or None to give up."""
        if failure.throttled:
            # The pacer has the call wait, unless this is a gate's and the wait is a long one.
            wait = 0 if self.clock.background else failure.retry_after_s or 0
            return None if wait and wait > self.clock.seconds_left else wait * (wait > MINUTE)
        # Silence is slow to find out, so it is given only one more chance.
        tries = min(self.tries, 2) if failure.problem.code == "timeout" else self.tries
        if not failure.transient or tries_made >= tries:
            return None
        backoff = min(self.backoff_s * 2.0 ** (tries_made - 1), _LONGEST_BACKOFF_S)
        pause = (failure.retry_after_s or 0) + backoff * random.uniform(0.5, 1.5)
        return pause if pause < self.clock.seconds_left else None


ChunkFilter = Callable[[Text | Reasoning], Text | Reasoning | None]


@dataclass(frozen=True)
class ModelReply:
    text: str
    end: ReplyEnd
    tokens: int
    """In and out, and so the size of the history with this answer in it."""


@dataclass(frozen=True)
class ModelCaller:
    """Calls one model, for one case."""

    model: Model
    name: str
    pacer: Pacer
    retries: RetryPolicy
    sink: OutputSink
    meter: Meter | None = None

    def aside(self) -> "ModelCaller":
        return replace(self, sink=HiddenSink(self.sink))

    async def call(
        self,
        call: Call,
        visible: Callable[[str], str] = str,
        keep: ChunkFilter = lambda chunk: chunk,
    ) -> ModelReply:
        """The whole answer. `visible` picks what to show out of the answer so far."""
        since, tries_made = time.monotonic(), 0
        while True:
            reply = _ReplyInProgress(self.name, self.sink, visible, keep)
            async with self.pacer.turn(call, self.retries.clock, since) as ticket:
                failure = await self._try(call, ticket, reply)
            telemetry.MODEL_CALLS.labels(self.name, failure.problem.code if failure else "ok").inc()
            if not failure:
                return reply.whole()
            tries_made += not failure.throttled
            if (pause := self.retries.pause(failure, tries_made)) is None:
                raise failure
            await asyncio.sleep(pause)
            if reply.begun or not failure.throttled:
                self.sink.start_over()

    async def fill(self, call: Call, read: Callable[[str], T]) -> T:
        """What `read` makes of the answer. If it raises `BadForm`, the model is told, once."""
        text = (await self.call(call)).text
        try:
            return read(text)
        except BadForm as fault:
            bad = Message("assistant", text.strip() or NOTHING)
            repair = Message("user", prompt("repair").format(fault=fault))
        again = await self.call(replace(call, messages=(*call.messages, bad, repair)))
        try:
            return read(again.text)
        except BadForm as fault:
            message = f"{self.name} did not fill in the form in two tries: {fault}."
            raise ModelFailure("invalid_output", message) from None

    async def _try(
        self, call: Call, ticket: Ticket, reply: "_ReplyInProgress"
    ) -> ModelFailure | None:
        allowed_s, now = self.retries.first_word_s(call), asyncio.get_running_loop().time
        last_word, stream = now(), self.model.stream(call)
        try:
            async with (
                aclosing(self.meter.watch(call, stream) if self.meter else stream) as chunks,
                asyncio.timeout(allowed_s) as wait,
            ):
                async for chunk in chunks:
                    if isinstance(chunk, Usage):
                        self.pacer.spent(ticket, chunk)
                    else:
                        self.pacer.taken(
                            ticket, chunk.limits if isinstance(chunk, LimitsStated) else ()
                        )
                    reply.add(chunk)
                    last_word = last_word if isinstance(chunk, KeepAlive) else now()
                    allowed_s = self.retries.silence_s if reply.begun else allowed_s
                    if allowed_s and now() - last_word < _ONLY_PINGS_S:
                        _put_off(wait, now() + allowed_s, slack_s=0.02 * allowed_s)
        except TimeoutError:
            message = (
                f"{self.name} was silent for {allowed_s:g} s. Check it, or raise MAGI_SILENCE_S."
            )
            return ModelFailure("timeout", message, transient=True)
        except ModelFailure as failure:
            if failure.throttled:
                self.pacer.refused(ticket, failure.throttled)
            return failure
        return None


def _put_off(wait: asyncio.Timeout, until: float, slack_s: float) -> None:
    """A little further than need be, so that not every chunk sets a timer."""
    if not until <= (wait.when() or 0) <= until + slack_s:
        wait.reschedule(until + slack_s)


class _ReplyInProgress:
    """One try's answer, shown as it comes."""

    def __init__(
        self, name: str, sink: OutputSink, visible: Callable[[str], str], keep: ChunkFilter
    ) -> None:
        self.begun = False
        self._name, self._sink, self._visible, self._keep = name, sink, visible, keep
        self._thought, self._end = LeadingThought(), ReplyEnd()
        self._text, self._bytes, self._shown, self._tokens = "", 0, 0, 0

    def add(self, chunk: Chunk) -> None:
        match chunk:
            case Text(content):
                self.begun = self.begun or bool(content)
                for words in self._thought.split(content):
                    self._add_words(words)
            case Reasoning():
                self.begun = True
                self._add_words(chunk)
            case Retraction():
                self._sink.start_over()
                self._thought, self._text, self._shown = LeadingThought(), "", 0
            case Searched():
                self._sink.searched(chunk)
            case PromptRead():
                self._sink.reading(chunk)
            case ReplyEnd():
                self._end = chunk
            case Usage():
                self._sink.spend(chunk)
                self._tokens = chunk.input_tokens + chunk.output_tokens

    def whole(self) -> ModelReply:
        if (rest := self._thought.rest()).content:
            self._add_words(rest)
        return ModelReply(self._text, self._end, self._tokens)

    def _add_words(self, words: Text | Reasoning) -> None:
        match self._keep(words):
            case Reasoning(content):
                self._sink.think(content)
            case Text(content):
                self._text += content
                self._bytes += len(to_json(content)) - len('""')
                if self._bytes > _MAX_ANSWER_BYTES:
                    message = f"{self._name} wrote more than 60 kB. Ask something narrower."
                    raise ModelFailure("invalid_output", message)
                fresh = self._visible(self._text)[self._shown :]
                self._shown += len(fresh)
                self._sink.say(fresh)
