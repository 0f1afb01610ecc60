"""The gateway's one reader of the log. It sees every event once, in order, and passes it on."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import structlog
from cachetools import LRUCache
from nats.aio.msg import Msg
from pydantic import ValidationError
from pydantic_core import from_json

from magi_shared.bus import subjects
from magi_shared.bus.garbage import passed_over
from magi_shared.bus.log import Entry
from magi_shared.contract.events import CaseClosed
from magi_shared.domain.case_state import Outcome, Tombstone
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus

EVERY_CASE = "*"

_QUIET_S = 0.5
_AT_ONCE, _SMALL_GAP = 1000, 32
_MOST_UNREAD_BYTES = 8 << 20


@dataclass(frozen=True, slots=True)
class Delivery:
    """An event, encoded once for all the clients that get it."""

    seq: int
    case_id: str
    owner: str
    closes: bool
    json: str

    @property
    def waits(self) -> bool:
        """Whether it is a `waiting` event. `type` is the field that follows `seq`."""
        return '"type":"waiting"' in self.json[:50]


@dataclass(slots=True)
class _Known:
    owner: str
    closed_at: int | None


Listener = Callable[[Delivery], None]


class LogReader:
    def __init__(self, bus: Bus) -> None:
        self.cursor = 0
        """Listeners have been given everything up to here."""
        self._bus = bus
        self._live: asyncio.Queue[Entry] = asyncio.Queue()
        self._unread_bytes = 0
        self._listeners: defaultdict[str, set[Listener]] = defaultdict(set)
        self._known: LRUCache[str, _Known] = LRUCache(4096)

    async def start(self) -> None:
        async def hear(message: Msg) -> None:
            # One that is dropped leaves a gap, which is then read from the log like any other.
            if self._unread_bytes + len(message.data) <= _MOST_UNREAD_BYTES:
                self._unread_bytes += len(message.data)
                self._live.put_nowait(Entry.copied_in(message))

        self.cursor = await self._bus.log.head()
        await self._bus.nats.subscribe(subjects.LIVE_EVENTS, cb=hear)

    def listen(self, case_id: str, listener: Listener) -> None:
        self._listeners[case_id].add(listener)

    def ignore(self, case_id: str, listener: Listener) -> None:
        self._listeners[case_id].discard(listener)
        if not self._listeners[case_id]:
            del self._listeners[case_id]

    def closed_at(self, case_id: str) -> int | None:
        """Where a case closed, if that was seen lately."""
        known = self._known.get(case_id)
        return known.closed_at if known else None

    async def follow(self) -> None:
        """Live messages come at most once, so any gap and any quiet spell is read from the log."""
        while True:
            try:
                async with asyncio.timeout(_QUIET_S):
                    heard = [await self._live.get()]
            except TimeoutError:
                await self._catch_up(await self._bus.log.head())
                continue
            heard += (self._live.get_nowait() for _ in range(min(self._live.qsize(), _AT_ONCE)))
            self._unread_bytes -= sum(len(entry.data) for entry in heard)
            for entry in await self._with_small_gaps_filled(heard):
                if entry.seq > self.cursor + 1:
                    await self._catch_up(entry.seq - 1)
                if entry.seq > self.cursor:
                    await self._pass_on(entry)

    async def _with_small_gaps_filled(self, heard: list[Entry]) -> list[Entry]:
        """Records are not republished, so each leaves a gap. Filled in turn, they would pile up."""
        neighbours = pairwise(max(self.cursor, seq) for seq in [0, *(e.seq for e in heard)])
        gaps = [after for a, b in neighbours if b - a <= _SMALL_GAP for after in range(a, b - 1)]
        if not gaps:
            return heard
        found = await asyncio.gather(*(self._bus.log.next(">", after) for after in gaps))
        return sorted([*heard, *filter(None, found)], key=lambda entry: entry.seq)

    async def replay(self, case_id: str, after: int, until: int) -> AsyncIterator[Delivery]:
        async for entry in self._bus.log.read(subjects.case(case_id), after, until):
            if entry.subject == subjects.case(subjects.case_id_in(entry.subject), "closed"):
                entry = await self._with_any_overruling(entry)
            if delivery := await self._prepare(entry):
                yield delivery

    async def _with_any_overruling(self, closing: Entry) -> Entry:
        """A gate that runs again takes its result from the same `case_closed`."""
        match await self._bus.cases.latest_state(subjects.case_id_in(closing.subject)):
            case StoredState(_, Outcome(result=result)) if result.overruling:
                closed = CaseClosed.model_validate_json(closing.data)
                amended = closed.model_copy(update={"data": result})
                return replace(closing, data=amended.model_dump_json().encode())
        return closing

    async def _catch_up(self, until: int) -> None:
        async for entry in self._bus.log.read(">", self.cursor, until):
            await self._pass_on(entry)
        self.cursor = max(self.cursor, until)

    async def _pass_on(self, entry: Entry) -> None:
        case_id = subjects.case_id_in(entry.subject)
        delivery = None
        if entry.subject == subjects.state(case_id, "deleted"):
            self._known.pop(case_id, None)
        elif entry.subject == subjects.state(case_id, "claim"):
            with suppress(ValueError, LookupError, TypeError):  # A worker will fail its case.
                self._known.setdefault(case_id, _Known(from_json(entry.data)["owner"], None))
        elif entry.subject.startswith(subjects.case(case_id, "")):
            delivery = await self._prepare(entry)
        # No await from here on: a listener that joins must agree with the cursor.
        self.cursor = entry.seq
        if delivery:
            for listener in {*self._listeners.get(case_id, ()), *self._listeners.get("*", ())}:
                listener(delivery)

    async def _prepare(self, entry: Entry) -> Delivery | None:
        """None for what a late worker wrote after its case had closed, and for garbage."""
        case_id = subjects.case_id_in(entry.subject)
        # A full parse of every event would cost more than all the rest.
        if not entry.data.startswith(b'{"type":"') and passed_over("gateway", entry):
            return None
        if not (known := self._known.get(case_id) or await self._look_up(case_id, entry.seq)):
            return None
        if closes := entry.subject == subjects.case(case_id, "closed"):
            known.closed_at = entry.seq
        if known.closed_at and entry.seq > known.closed_at:
            return None
        json = f'{{"seq":{entry.seq},{entry.data[1:].decode(errors="replace")}'
        return Delivery(entry.seq, case_id, known.owner, closes, json)

    async def _look_up(self, case_id: str, as_of: int) -> _Known | None:
        await self._bus.log.require(as_of)
        try:
            filed = await self._bus.cases.latest_state(case_id)
        except ValidationError:  # One case must not stop the events of all the others.
            structlog.get_logger().error("unreadable case", case_id=case_id)
            return None
        if not filed or isinstance(filed.state, Tombstone):
            return None
        known = _Known(filed.state.owner, await self._bus.cases.closed_at(case_id))
        return self._known.setdefault(case_id, known)
