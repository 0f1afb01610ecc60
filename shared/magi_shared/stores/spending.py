"""What each key has spent today, by the UTC calendar, and what is reserved for its open cases."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import date
from functools import partial

from nats.js import JetStreamContext
from pydantic_core import from_json

from magi_shared.bus import subjects
from magi_shared.bus.faults import retry_forever
from magi_shared.bus.jetstream_rpc import JetStreamRpc
from magi_shared.bus.log import Log
from magi_shared.bus.streams import RESERVED, SPEND
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import new_id
from magi_shared.domain.case_state import Outcome
from magi_shared.domain.reservations import Reservations
from magi_shared.jobs import Jobs
from magi_shared.waiting import at_most

_MICRODOLLARS = 1_000_000
_PATIENCE_S = 0.5


class CapSpent(Refusal):
    def __init__(self, cap: float) -> None:
        message = f"This key or account has spent its ${cap:g} for the day, until 00:00 UTC"
        super().__init__("rate_limited", message)


class Spending:
    """A case under a cap pays for each model call as it ends, and any other once, as it closes."""

    def __init__(self, js: JetStreamContext, rpc: JetStreamRpc) -> None:
        self._js, self._spent, self._reserved = js, Log(rpc, SPEND), Log(rpc, RESERVED)
        self._payments = Jobs()

    async def charge(self, outcome: Outcome) -> None:
        """Safe to repeat."""
        if outcome.key_id and not outcome.paid and (usd := outcome.result.usage.cost_usd):
            await self._add(outcome.key_id, outcome.ts.date(), usd, outcome.case_id)

    def payer(
        self, key_id: str | None, cap: float | None
    ) -> Callable[[float], Awaitable[None]] | None:
        """How model calls are paid for, if there is a cap."""
        return partial(self._pay, key_id) if key_id and cap else None

    async def _pay(self, key_id: str, usd: float) -> None:
        """If the counter is slow or down, the caller goes on and this keeps trying."""
        day, id, stored = now().date(), new_id(), asyncio.Event()

        async def add() -> None:
            await retry_forever(lambda: self._add(key_id, day, usd, id))
            stored.set()

        self._payments.start(add())
        await at_most(_PATIENCE_S, stored)

    async def aclose(self) -> None:
        await self._payments.finish(_PATIENCE_S)

    async def today(self, key_id: str) -> float:
        total = await self._spent.last(subjects.spend(key_id, now().date().isoformat()))
        return int(from_json(total.data)["val"]) / _MICRODOLLARS if total else 0

    async def left(self, key_id: str, cap: float) -> float:
        """Raises `CapSpent` if nothing is."""
        if (left := cap - await self.today(key_id)) <= 0:
            raise CapSpent(cap)
        return left

    async def reservations(self, key_id: str) -> tuple[int, Reservations]:
        entry = await self._reserved.last(subjects.reserved(key_id))
        with suppress(ValueError):  # They are only estimates, and must not lock a key out.
            if entry:
                return entry.seq, Reservations.model_validate_json(entry.data)
        return entry.seq if entry else 0, Reservations()

    async def put_reservations(self, key_id: str, book: Reservations, after: int) -> bool:
        """False if another admission was first."""
        data = book.model_dump_json(exclude_none=True).encode()
        return bool(await self._reserved.append(subjects.reserved(key_id), data, after=after))

    async def _add(self, key_id: str, day: date, usd: float, id: str) -> None:
        """The server drops a second message with the same id."""
        headers = {"Nats-Incr": str(round(usd * _MICRODOLLARS)), "Nats-Msg-Id": id}
        await self._js.publish(subjects.spend(key_id, day.isoformat()), headers=headers)
