"""The queue in which calls to one model wait for their turn, and how replicas share a pace."""

import asyncio
import hashlib
import math
import random
import time
from bisect import insort
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from magi_shared import telemetry
from magi_shared.contract.base import Frozen
from magi_shared.contract.result import Usage
from magi_shared.models.clock import Clock
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.local.window import SLOTS
from magi_shared.models.pace import (
    CallRefused,
    CallSent,
    CallTaken,
    Cost,
    CostCorrected,
    GateWaits,
    News,
    Pace,
)
from magi_shared.models.vocabulary import Call, Limit, Measure, Throttled
from magi_shared.waiting import at_most

_LOOK_AGAIN_S = 0.25
_UNANSWERED_FOR_S = 5
"""A 429 comes sooner than this."""
_LAST_WORD_S = 0.3
"""A gate gives up this long before its deadline, so that the result names the cause."""
_LEAST_PATIENCE_S = 600
_CHARACTERS_PER_TOKEN = 4
"""For an estimate, which the provider's count replaces when the call ends."""


@dataclass(eq=False)
class Ticket:
    """A call's place in the queue, and then its turn."""

    cost: Cost
    clock: Clock
    since: float
    called: asyncio.Event = field(default_factory=asyncio.Event)
    sent_at: float = math.inf
    used_before: Counter[Measure] = field(default_factory=Counter)


class Pacer:
    def __init__(self, endpoint: Endpoint, backoff_s: float, tell: Callable[[News], None]) -> None:
        options = endpoint.options
        limits: dict[Measure, float | None] = {
            "requests": options.requests_per_minute,
            "tokens": options.tokens_per_minute,
        }
        self._pace = Pace({measure: n for measure, n in limits.items() if n}, backoff_s)
        self._endpoint, self._tell_others = endpoint, tell
        self._slots = SLOTS if endpoint.spec.provider == "local" else math.inf
        self._queue: list[Ticket] = []
        self._unanswered: set[Ticket] = set()
        self._running = 0
        self._usual_output = 300.0

    @asynccontextmanager
    async def turn(self, call: Call, clock: Clock, since: float) -> AsyncIterator[Ticket]:
        """Wait until the call may go. It keeps its place from `since`, when it was first made."""
        ticket = Ticket(
            _cost(call.characters / _CHARACTERS_PER_TOKEN, self._usual_output), clock, since
        )
        if self._queue or self._delay(ticket):
            await self._wait(ticket)
        self._tell(CallSent(cost=ticket.cost))
        ticket.sent_at, ticket.used_before = time.monotonic(), self._pace.used.copy()
        self._unanswered.add(ticket)
        self._running += 1
        try:
            yield ticket
        finally:
            self._unanswered.discard(ticket)
            self._running -= 1
            self._call_next()

    def taken(self, ticket: Ticket, limits: tuple[Limit, ...] = ()) -> None:
        if ticket in self._unanswered:
            self._unanswered.remove(ticket)
            # The provider has not counted what was sent after this call.
            later = self._pace.used - ticket.used_before
            limits = tuple(_less(limit, later[limit.measure]) for limit in limits)
            self._tell(CallTaken(cost=ticket.cost, age_s=_age(ticket), limits=limits))

    def refused(self, ticket: Ticket, throttled: Throttled) -> None:
        self._tell(CallRefused(cost=ticket.cost, age_s=_age(ticket), throttled=throttled))

    def spent(self, ticket: Ticket, usage: Usage) -> None:
        if usage.input_tokens:
            self._usual_output += (usage.output_tokens - self._usual_output) / 5
            used = _cost(usage.input_tokens, usage.output_tokens)
            self._tell(CostCorrected(cost={m: used[m] - ticket.cost[m] for m in used}))

    def hear(self, news: News) -> None:
        self._pace.hear(news, time.monotonic())
        if not isinstance(news, GateWaits):
            self._call_next()

    def _tell(self, news: News) -> None:
        self.hear(news)
        self._tell_others(news)

    def _call_next(self) -> None:
        if self._queue:
            self._queue[0].called.set()

    def _delay(self, ticket: Ticket) -> float:
        now, background = time.monotonic(), ticket.clock.background
        wait = self._pace.wait(ticket.cost, now, background=background)
        most = self._pace.most_unanswered(now, background=background)
        crowded = len(self._unanswered) >= most and (
            sum(_age(each) < _UNANSWERED_FOR_S for each in self._unanswered) >= most
        )
        return wait or (_LOOK_AGAIN_S if crowded or self._running >= self._slots else 0)

    async def _wait(self, ticket: Ticket) -> None:
        clock, queued = ticket.clock, telemetry.CALLS_QUEUED.labels(str(self._endpoint.spec))
        insort(self._queue, ticket, key=lambda each: (each.clock.background, each.since))
        try:
            with clock.queued(), queued.track_inprogress():
                while delay := self._delay(ticket) if self._queue[0] is ticket else math.inf:
                    patience = self._patience(ticket)
                    if not clock.background and delay < math.inf:
                        self._tell(GateWaits(seconds=min(delay, _LOOK_AGAIN_S) + 0.1))
                    ticket.called.clear()
                    # By a chance difference, so that replicas do not take the same turn.
                    soon = min(delay, _LOOK_AGAIN_S) + random.uniform(0, 0.02)
                    await at_most(min(soon if delay < math.inf else delay, patience), ticket.called)
        finally:
            self._queue.remove(ticket)
            self._call_next()

    def _patience(self, ticket: Ticket) -> float:
        """How much longer the call may wait. Raises if it is of no use to."""
        pace, clock, now = self._pace, ticket.clock, time.monotonic()
        if self._slots < math.inf:
            return _LEAST_PATIENCE_S  # A local model refuses nothing, and gets round to every call.
        if clock.background:
            longest = max(clock.seconds_left, _LEAST_PATIENCE_S)
            left = max(pace.taken_at, ticket.since) + longest - now
        else:
            left = clock.seconds_left - _LAST_WORD_S
        if left <= 0 or pace.closed_until(background=clock.background) - now > left:
            advice = "is rate limited past the deadline. Raise the limit, or the deadline"
            raise self._endpoint.failure("rate_limited", advice)
        return left


class _Letter(Frozen):
    model: str
    news: News


class Pacers:
    """A process's pacers: one for each provider, model and key."""

    def __init__(self, backoff_s: float, publish: Callable[[bytes], None] | None = None) -> None:
        self._backoff_s, self._publish = backoff_s, publish
        self._pacers: dict[str, Pacer] = {}

    def of(self, endpoint: Endpoint) -> Pacer:
        identity = f"{endpoint.spec} {(endpoint.url or '').rstrip('/')} {endpoint.key}"
        model = hashlib.sha256(identity.encode()).hexdigest()[:16]

        def tell(news: News) -> None:
            if self._publish and endpoint.spec.provider != "local":
                self._publish(_Letter(model=model, news=news).model_dump_json().encode())

        if model not in self._pacers:
            self._pacers[model] = Pacer(endpoint, self._backoff_s, tell)
        return self._pacers[model]

    def hear(self, data: bytes) -> None:
        """Take in what another process has published. A later release may have other news."""
        with suppress(ValidationError):
            letter = _Letter.model_validate_json(data)
            if pacer := self._pacers.get(letter.model):
                pacer.hear(letter.news)


def _cost(input_tokens: float, output_tokens: float) -> Cost:
    return {
        "requests": 1,
        "tokens": input_tokens + output_tokens,
        "input_tokens": input_tokens,
        "output_tokens": output_tokens,
    }


def _age(ticket: Ticket) -> float:
    return time.monotonic() - ticket.sent_at


def _less(limit: Limit, used: float) -> Limit:
    return limit if limit.remaining is None else replace(limit, remaining=limit.remaining - used)
