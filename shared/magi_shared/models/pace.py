"""When a model may next be called, by all that its provider has said and done. Pure.

Each process keeps a copy for each model, and tells the others its news. Times are that process's
own, so news says how long ago a thing was, and no two clocks need agree.
"""

import math
from collections import Counter, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal, assert_never

from pydantic import Field

from magi_shared.contract.base import Frozen
from magi_shared.models.vocabulary import Limit, Measure, Throttled

Cost = Mapping[Measure, float]

MINUTE = 60
_BACKGROUND_SHARE = 0.96
"""The rest of a limit is kept free, so that a gate finds room at once."""
_MEMORY_S = 130
_GUESS_LASTS_S = 600
_LONGEST_BACKOFF_S = {False: 2, True: 8}
"""After a 429 that does not say how long to wait: for a gate, and for background work."""


class CallSent(Frozen):
    kind: Literal["sent"] = "sent"
    cost: Cost


class CallTaken(Frozen):
    """The provider took a call."""

    kind: Literal["taken"] = "taken"
    cost: Cost
    age_s: float
    limits: tuple[Limit, ...] = ()


class CallRefused(Frozen):
    kind: Literal["refused"] = "refused"
    cost: Cost
    age_s: float
    throttled: Throttled


class CostCorrected(Frozen):
    """A call used this much more than was estimated."""

    kind: Literal["corrected"] = "corrected"
    cost: Cost


class GateWaits(Frozen):
    kind: Literal["gate"] = "gate"
    seconds: float


News = Annotated[
    CallSent | CallTaken | CallRefused | CostCorrected | GateWaits, Field(discriminator="kind")
]


@dataclass
class _Allowance:
    """A limit that is known. A gate may use all that is left, and other work goes evenly."""

    per_minute: float
    left: float
    at: float
    even_at: float = -math.inf

    def wait(self, cost: float, now: float, background: bool) -> float:
        lacking = min(cost, self.per_minute) - self._left(now)
        return max(lacking * MINUTE / self.per_minute, self.even_at - now if background else 0)

    def use(self, cost: float, now: float) -> None:
        self.left, self.at = self._left(now) - cost, now
        self.space_out(cost, now)

    def space_out(self, cost: float, now: float) -> None:
        self.even_at = _next_turn(self.even_at, now, cost, self.per_minute * _BACKGROUND_SHARE)

    def _left(self, now: float) -> float:
        return min(self.per_minute, self.left + (now - self.at) * self.per_minute / MINUTE)


@dataclass
class _Guess:
    """A limit that is not stated: as much as got through between two refusals.

    It rises as calls get through, at first slowly, so that a guess that is too low does not last.
    """

    measure: Measure
    since: float
    until: float
    taken: float = 0
    taken_after: float = 0
    largest: float = 0
    even_at: float = -math.inf

    def count(self, sent_at: float, cost: Cost) -> None:
        amount = cost.get(self.measure, 0)
        self.largest = max(self.largest, amount)
        if sent_at >= self.until:
            self.taken_after += amount
        elif sent_at >= self.since:
            self.taken += amount

    def use(self, cost: Cost, now: float) -> None:
        if self.taken:
            evidence = max(self.taken, 20 * self.largest)
            growth = _BACKGROUND_SHARE + 0.1 * (self.taken_after / evidence) ** 3
            per_minute = growth * self.taken * MINUTE / (self.until - self.since)
            self.even_at = _next_turn(self.even_at, now, cost.get(self.measure, 0), per_minute)


@dataclass
class Pace:
    fixed: Cost = field(default_factory=dict)
    """The operator's limits. The provider's apply too, where they are lower."""
    first_backoff_s: float = 1
    refused_at: float = -math.inf
    taken_at: float = -math.inf
    used: Counter[Measure] = field(default_factory=Counter)
    """By every call that was sent and not refused."""
    _stated: dict[Measure, _Allowance] = field(default_factory=dict)
    _guess: _Guess | None = None
    _recent: deque[tuple[float, Cost]] = field(default_factory=deque)
    """The calls that were taken, each with the time when it was sent."""
    _streak: int = 0
    """Calls taken since the last refusal."""
    _refusals: int = 0
    """Tries in a row that were refused."""
    _retry_after_s: float | None = None
    _reopenings: list[float] = field(default_factory=list)
    _gate_until: float = -math.inf

    def __post_init__(self) -> None:
        self._fixed = {m: _Allowance(n, n, 0) for m, n in self.fixed.items()}

    def wait(self, cost: Cost, now: float, *, background: bool) -> float:
        """The seconds until this call may go. A mere guess never holds up a gate."""
        waits = [self.closed_until(background=background) - now]
        waits += [each.wait(cost.get(m, 0), now, background) for m, each in self._allowances()]
        if background:
            waits.append(self._gate_until - now)
            if self._guess and now - self.refused_at < _GUESS_LASTS_S:
                waits.append(self._guess.even_at - now)
        return max(0, *waits)

    def closed_until(self, *, background: bool) -> float:
        """A wait of over a minute is no matter of pace, and is not taken on trust for so long."""
        if (wait := self._retry_after_s) is not None:
            if wait > MINUTE:
                wait = MINUTE if background else 0
            return self.refused_at + max(wait, 0.05)
        backoff = self.first_backoff_s * 2.0 ** min(self._refusals - 1, 20)
        return self.refused_at + min(backoff, _LONGEST_BACKOFF_S[background])

    def most_unanswered(self, now: float, *, background: bool) -> float:
        """How many calls may be on their way at once. Near an unknown limit, all may be refused."""
        lately_refused = now - self.refused_at < MINUTE
        if lately_refused or (background and not (self._stated or self._fixed)):
            return (1 if background else 3) + 3 * (not lately_refused) + self._streak // 4
        return math.inf

    def hear(self, news: News, now: float) -> None:
        match news:
            case CallSent(cost=cost) | CostCorrected(cost=cost):
                self._use(cost, now)
            case CallTaken():
                self._taken(news, now)
            case CallRefused():
                self._refused(news, now)
            case GateWaits(seconds=seconds):
                self._gate_until = max(self._gate_until, now + seconds)
            case _:
                assert_never(news)

    def _allowances(self) -> Iterable[tuple[Measure, _Allowance]]:
        return (*self._fixed.items(), *self._stated.items())

    def _use(self, cost: Cost, now: float) -> None:
        self.used.update(cost)
        for measure, allowance in self._allowances():
            allowance.use(cost.get(measure, 0), now)
        if self._guess:
            self._guess.use(cost, now)

    def _taken(self, news: CallTaken, now: float) -> None:
        sent_at, self.taken_at = now - news.age_s, now
        self._learn(news.limits, now)
        self._recent.append((sent_at, news.cost))
        while self._recent and self._recent[0][0] < now - _MEMORY_S:
            self._recent.popleft()
        if self._guess:
            self._guess.count(sent_at, news.cost)
        if sent_at > self.refused_at:
            self._streak, self._refusals = self._streak + 1, 0

    def _learn(self, limits: Iterable[Limit], now: float) -> None:
        for limit in limits:
            if not (known := self._stated.get(limit.measure)):
                known = _Allowance(limit.per_minute, limit.per_minute, now)
                # What was sent before the limit was known came all at once, and is made up for.
                gone = limit.per_minute - (limit.remaining or 0)
                known.space_out(min(gone, self.used[limit.measure]), now)
                self._stated[limit.measure] = known
            known.per_minute = limit.per_minute
            if limit.remaining is not None:
                known.left, known.at = limit.remaining, now

    def _refused(self, news: CallRefused, now: float) -> None:
        throttled = news.throttled
        self._use({measure: -amount for measure, amount in news.cost.items()}, now)
        self._learn(throttled.limits, now)
        if now - news.age_s < self.refused_at:
            return  # It was on its way already, and says nothing new.
        if not self._refusals:
            self._reopenings = [t for t in self._reopenings if t > now - _MEMORY_S] + [now]
        self.refused_at, self._retry_after_s = now, throttled.retry_after_s
        self._refusals, self._streak = self._refusals + 1, 0
        self._reopenings[-1] = self.closed_until(background=True)
        explained = any(
            limit.remaining is not None and limit.remaining < news.cost.get(limit.measure, 0)
            for limit in throttled.limits
        )
        self._guess = None if explained else self._new_guess(throttled.measure, now)

    def _new_guess(self, measure: Measure, now: float) -> _Guess:
        """From one reopening to another, just the limit gets through, and nothing saved up."""
        *earlier, until = self._reopenings
        first_sent = min((t for t, _ in self._recent if t > now - MINUTE), default=now - 1)
        a_minute_back = (t for t in reversed(earlier) if until - t > 0.9 * MINUTE)
        guess = _Guess(measure, next(a_minute_back, earlier[0] if earlier else first_sent), until)
        for sent_at, cost in self._recent:
            guess.count(sent_at, cost)
        return guess


def _next_turn(due: float, now: float, cost: float, per_minute: float) -> float:
    """A turn that is taken a little late does not delay the next. No debt outlasts a minute."""
    return min(max(due, now - 0.1) + cost * MINUTE / per_minute, now + MINUTE)
