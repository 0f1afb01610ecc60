"""Holding a key, or a person who has signed in, to what it may spend in a day.

Nobody has to give a reservation back. An admission looks at the cases that hold some, and drops
those that no longer run, so no crash can leak one.
"""

import asyncio
import random
import time
from collections import defaultdict
from datetime import datetime

from cachetools import LRUCache

from magi_shared.contract.errors import Refusal
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.domain.reservations import Reservation, Reservations, kind_of
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus

_LOOKED_AT_ONCE = 4
_MOST_RUNNING = 1000
"""All of a key's reservations are kept in one message."""
_STORED_WITHIN_S = 15
"""After this, whoever reserved for a case that is not in the log is taken to have died."""


class DailyCaps:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._first_seen: LRUCache[tuple[str, datetime], float] = LRUCache(10_000)

    async def reserve(self, claim: Claim, attached_bytes: int = 0) -> None:
        """Or raise a `Refusal`, with `retry_after_s` unless the cap is spent. Safe to repeat."""
        if not ((account := claim.key_id) and (cap := claim.daily_usd)):
            return
        spending = self._bus.spending
        async with self._turns[account]:
            while True:
                seq, book = await spending.reservations(account)
                book = await self._with_room(
                    account, cap, book.released(claim.case_id), claim, attached_bytes
                )
                if await spending.put_reservations(account, book, seq):
                    return

    async def _with_room(
        self, account: str, cap: float, book: Reservations, claim: Claim, attached_bytes: int
    ) -> Reservations:
        closely = False
        while True:
            before = len(book.held)
            book, landed = await self._pruned(account, book, closely)
            # Read last, so that it includes all that the cases just dropped had spent.
            left = await self._bus.spending.left(account, cap)
            wanted = book.wanted_by(claim, attached_bytes)
            if len(book.held) < _MOST_RUNNING and book.allow(wanted, left + landed):
                return book.holding(claim.case_id, wanted)
            if closely and len(book.held) == before:
                raise _put_off(cap, len(book.held))
            closely = True

    async def _pruned(
        self, account: str, book: Reservations, closely: bool
    ) -> tuple[Reservations, float]:
        """Also gives how much of what stays reserved has been counted as spent already."""
        some = random.sample(list(book.held), min(len(book.held), _LOOKED_AT_ONCE))
        landed = 0.0
        states = await asyncio.gather(*map(self._bus.cases.latest_state, some))
        for case_id, stored in zip(some, states, strict=True):
            held = book.held[case_id]
            match stored:
                case None if not self._has_lapsed(case_id, held):
                    pass
                case StoredState(_, Outcome(key_id=key_id, result=result)) if key_id == account:
                    whole = result.status == "completed"
                    book = book.released(case_id, (result.usage.cost_usd or 0) if whole else None)
                case StoredState(_, Claim(key_id=key_id) as claim) if key_id == account:
                    if not (closely or claim.waiting):
                        continue
                    result = await self._bus.cases.result(claim)
                    usd = result.usage.cost_usd or 0
                    if not result.waiting or self._is_being_routed(claim, held):
                        landed += min(usd, held.usd)
                    else:
                        book = book.released(case_id, usd if claim.proposed else None)
                case _:
                    book = book.released(case_id)
        return book, landed

    def _has_lapsed(self, case_id: str, held: Reservation) -> bool:
        """Timed from when this process first met it, since its maker's clock may differ."""
        since = self._first_seen.setdefault((case_id, held.ts), time.monotonic())
        return time.monotonic() - since > _STORED_WITHIN_S

    def _is_being_routed(self, claim: Claim, held: Reservation) -> bool:
        """A case that waited for its route reserves again for its new work, before it goes on."""
        is_new = claim.mode == "auto" and held.kind != kind_of(claim)
        return is_new and not self._has_lapsed(claim.case_id, held)


def _put_off(cap: float, running: int) -> Refusal:
    message = f"What is left of the daily cap of ${cap:g} is reserved for cases that are running"
    if running >= _MOST_RUNNING:
        message = f"Under a daily cap, at most {_MOST_RUNNING} cases run at once"
    return Refusal("rate_limited", f"{message}. Try again shortly", retry_after_s=1)
