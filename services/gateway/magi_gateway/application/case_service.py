"""What a caller can do, whichever wire format it came in."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from magi_gateway.auth.api_keys import Keyring
from magi_gateway.auth.caller import Caller
from magi_gateway.auth.quotas import Allowance
from magi_gateway.streaming.log_reader import Tail
from magi_gateway.streaming.subscription import Ending, Feed
from magi_shared import telemetry
from magi_shared.admission.admission import Admission, Admitted
from magi_shared.contract.attachments import MAX_ATTACHMENT_BYTES, Attached
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.pending import FOR_PEOPLE
from magi_shared.contract.request import Request, is_id
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.models.material import Unreadable, media_type_of
from magi_shared.settings import Settings
from magi_shared.stores.cases import Filed
from magi_shared.stores.connection import Bus


class Office:
    demo = False
    feed_kind: Callable[[Tail, Caller, int], Feed] = Feed

    def __init__(self, bus: Bus, settings: Settings, operator_key: str | None) -> None:
        self.bus, self.settings = bus, settings
        self.tail = Tail(bus)
        self.keyring = Keyring(bus.js, operator_key, self._turn_out_revoked)
        self.admission = Admission(bus, settings)
        self._allowance = Allowance(bus.spending, settings)
        self._feeds: set[Feed] = set()
        self._emptied = asyncio.Event()
        self._closing = False

    async def ask(self, caller: Caller, request: Request) -> Admitted:
        caller.require("ask")
        if not self.bus.nats.is_connected:
            raise Refusal("unavailable", "The gateway has no connection to NATS", retry_after_s=1)
        try:
            await self.draw(caller)
        except Refusal:
            # Asking again for a stored case costs nothing, and is how a client resumes.
            if not (request.case_id and await self.bus.cases.standing(request.case_id)):
                raise
        return await self.admission.admit(
            request, caller.owner, caller.key.id if caller.key else None
        )

    async def attach(self, caller: Caller, name: str, data: bytes) -> Attached:
        caller.require("ask")
        if len(data) > MAX_ATTACHMENT_BYTES:
            raise Refusal("too_large", f"{quote(name)} is over the limit of 10 MiB")
        if not data.strip():
            raise Refusal("invalid_request", f"{quote(name)} is empty")
        await self.draw(caller)
        await self.admission.check_room()
        try:
            kind = media_type_of(name, data)
        except Unreadable as fault:
            raise Refusal("invalid_request", f"MAGI {fault}") from None
        return await self.bus.attachments.put(caller.owner, name[:255], kind, data)

    async def draw(self, caller: Caller) -> None:
        """Count a request against the key's rate and daily spend."""
        if caller.key:
            await self._allowance.draw(caller.key)

    async def find(
        self, caller: Caller, case_id: str, *, to_decide: bool = False
    ) -> tuple[int, Claim | Outcome]:
        match await self.bus.cases.standing(case_id) if is_id(case_id) else None:
            case Filed(seq, Claim() | Outcome() as record):
                if caller.may_read(record.owner) or (
                    caller.has("approve") and (to_decide or await self._needs_person(record))
                ):
                    return seq, record
        raise Refusal("not_found", f"There is no case {quote(case_id)}")

    async def _needs_person(self, record: Claim | Outcome) -> bool:
        """It waits for one, or is where the council could not agree on what does."""
        for case_id in [record.case_id, *([record.parent.case_id] if record.parent else [])]:
            async for _, pending in self.bus.pending.waiting(case_id):
                concerned = pending.case_id, pending.linked_case_id
                if pending.kind in FOR_PEOPLE and record.case_id in concerned:
                    return True
        return False

    async def result(self, caller: Caller, case_id: str) -> Result:
        _, record = await self.find(caller, case_id)
        return await self.bus.cases.result(record)

    async def closed_at(self, caller: Caller, case_id: str) -> int | None:
        _, record = await self.find(caller, case_id)
        return await self.bus.cases.closed_at(case_id) if isinstance(record, Outcome) else None

    async def cancel(self, caller: Caller, case_id: str) -> Result:
        _, record = await self.find(caller, case_id)
        caller.require_control_of(record.owner)
        if result := await self.bus.cases.cancel(case_id):
            return result
        raise Refusal("conflict", f"Case {case_id} is already decided")

    async def delete(self, caller: Caller, case_id: str) -> None:
        _, record = await self.find(caller, case_id)
        caller.require_control_of(record.owner)
        await self.bus.cases.delete(case_id)

    def check_room_for_feed(self) -> None:
        if len(self._feeds) >= self.settings.max_streams:
            limit = self.settings.max_streams
            raise Refusal("unavailable", f"This gateway has its limit of {limit} streams open")

    @contextmanager
    def feed(self, caller: Caller) -> Iterator[Feed]:
        feed = self.feed_kind(self.tail, caller, self.settings.max_backlog_bytes)
        if self._closing:
            feed.end(Ending.RESTARTING)
        self._feeds.add(feed)
        self._emptied.clear()
        try:
            with telemetry.STREAMS.track_inprogress():
                yield feed
        finally:
            feed.end(Ending.RESTARTING)
            self._feeds.discard(feed)
            if not self._feeds:
                self._emptied.set()

    async def close(self) -> None:
        """Tell every client to resume elsewhere, and give them a moment to hear it."""
        self._closing = True
        if self._feeds:
            for feed in self._feeds:
                feed.end(Ending.RESTARTING)
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._emptied.wait()

    def _turn_out_revoked(self) -> None:
        for feed in self._feeds:
            if not self.keyring.still_admits(feed.caller):
                feed.end(Ending.BAD_KEY)
