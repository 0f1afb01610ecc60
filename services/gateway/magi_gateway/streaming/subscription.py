"""What one client is sent: the cases it follows, each event once and in order."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import dataclass
from enum import IntEnum

from magi_gateway.auth.caller import Caller
from magi_gateway.streaming.log_reader import EVERY_CASE, Delivery, LogReader
from magi_shared.bus.faults import BUS_FAULTS


class Ending(IntEnum):
    """Why a feed was cut off, as a WebSocket close code."""

    BAD_KEY = 1008
    RESTARTING = 1012
    TRY_AGAIN = 1013


@dataclass(frozen=True)
class _Replay:
    case_id: str
    after: int
    until: int
    sent_after: dict[str, int]
    """For each case, the point past which the client has had its events already."""


class Subscription:
    """A subscription is a replay up to the tail's cursor, and then what the tail passes on."""

    def __init__(self, log_reader: LogReader, caller: Caller, max_backlog: int) -> None:
        self.caller = caller
        self.ending: Ending | None = None
        self._log_reader, self._max_backlog = log_reader, max_backlog
        self._after: dict[str, int] = {}
        self._queue: deque[Delivery | str | _Replay] = deque()
        self._backlog = 0
        self._stirred = asyncio.Event()

    def say(self, json: str) -> None:
        """Queue a frame that is not an event."""
        self._enqueue(json)

    def subscribe(self, case_id: str, after: int | None, closed_at: int | None = None) -> None:
        """Follow a case, or every case, from `after` or else from now."""
        cursor = self._log_reader.cursor
        after = cursor if after is None else after
        # The close may have passed since the caller looked it up.
        closed_at = closed_at or self._log_reader.closed_at(case_id)
        if closed_at and after >= closed_at:
            self._enqueue(_Replay(case_id, closed_at - 1, closed_at, {}))
            return
        covered = min(self._after.get(name, cursor) for name in (case_id, EVERY_CASE))
        until = min(covered, cursor, closed_at or cursor)
        if after < until:
            sent_after = dict(self._after) if case_id == EVERY_CASE else {}
            self._enqueue(_Replay(case_id, after, until, sent_after))
        if not self.ending and not (closed_at and closed_at <= cursor):
            self._after[case_id] = min(after, self._after.get(case_id, after))
            self._log_reader.listen(case_id, self._offer)

    def unsubscribe(self, case_id: str) -> None:
        if self._after.pop(case_id, None) is not None:
            self._log_reader.ignore(case_id, self._offer)

    def end(self, why: Ending) -> None:
        """Drop what is queued. The client resumes from the last event that it got."""
        self.ending = self.ending or why
        for case_id in list(self._after):
            self.unsubscribe(case_id)
        self._queue.clear()
        self._stirred.set()

    async def __aiter__(self) -> AsyncIterator[Delivery | str]:
        while not self.ending:
            if not self._queue:
                self._stirred.clear()
                await self._stirred.wait()
                continue
            item = self._queue.popleft()
            self._backlog -= _size(item)
            if not isinstance(item, _Replay):
                yield item
                continue
            try:
                async for delivery in self._log_reader.replay(item.case_id, item.after, item.until):
                    if self.ending:
                        return
                    if self._is_due(delivery, item):
                        yield delivery
            except BUS_FAULTS:
                self.end(Ending.TRY_AGAIN)

    def _is_due(self, delivery: Delivery, replay: _Replay) -> bool:
        if delivery.closes:
            self.unsubscribe(delivery.case_id)
        unsent = delivery.seq <= replay.sent_after.get(delivery.case_id, delivery.seq)
        return unsent and self._may_read(delivery, named=replay.case_id != EVERY_CASE)

    def _offer(self, delivery: Delivery) -> None:
        followed = (self._after.get(name) for name in (delivery.case_id, EVERY_CASE))
        due = any(after is not None and delivery.seq > after for after in followed)
        named = delivery.case_id in self._after
        if delivery.closes and named:
            # However far ahead the client's cursor is, its stream ends with this.
            due = True
            self.unsubscribe(delivery.case_id)
        if due and self._may_read(delivery, named=named):
            self._enqueue(delivery)

    def _may_read(self, delivery: Delivery, *, named: bool) -> bool:
        """An approver who was let into a waiting case may follow it to its end."""
        return self.caller.may_read(delivery.owner) or (named and self.caller.has("approve"))

    def _enqueue(self, item: Delivery | str | _Replay) -> None:
        self._backlog += _size(item)
        if self._backlog > self._max_backlog:
            self.end(Ending.TRY_AGAIN)
        if not self.ending:
            self._queue.append(item)
            self._stirred.set()


def _size(item: Delivery | str | _Replay) -> int:
    if isinstance(item, _Replay):
        return 200 + 100 * len(item.sent_after)
    return len(item if isinstance(item, str) else item.json)
