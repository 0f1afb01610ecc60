"""A turn of a conversation waits for the one before it, which may wait days for a person."""

import asyncio

from pydantic_core import to_json

from magi_shared.bus import subjects
from magi_shared.bus.signals import Signals
from magi_shared.contract.base import now
from magi_shared.domain.case_state import Claim
from magi_shared.stores.connection import Bus
from magi_shared.waiting import at_most

_FIRST_LOOK_S, _LOOK_AGAIN_S = 5, 300
"""The live feed that wakes a turn may lose a message, most likely with the connection."""


class Turns:
    def __init__(self, bus: Bus) -> None:
        self._bus, self._signals = bus, Signals(bus.nats)
        self._asleep: set[asyncio.Event] = set()
        self._stopping = False

    async def ahead_of(self, claim: Claim) -> str | None:
        """The nearest earlier turn that has not closed."""
        async for turn in self._bus.conversations.before(claim):
            if isinstance(turn, Claim) or not await self._bus.cases.closed_at(turn.case_id):
                return turn.case_id
            # It ran, so it has waited for those before it. A cancelled turn may not have.
            if turn.result.status == "completed":
                break
        return None

    async def line_up(self, claim: Claim) -> None:
        """In a queue of their own, where any number can wait without holding up a gate."""
        await self._bus.log.append(subjects.behind(claim.case_id), to_json({"ts": now()}))

    async def until_due(self, claim: Claim) -> bool:
        """Also ends if the turn itself closes. False if the service stops first."""
        own, pause_s = claim.case_id, _FIRST_LOOK_S
        while not self._stopping:
            if not (ahead := await self.ahead_of(claim)):
                return True
            async with self._signals.of(ahead, ["closed"], or_of=own) as woken:
                self._asleep.add(woken)
                try:
                    if await self._bus.cases.closed_at(own):
                        return True
                    if not (await self._bus.cases.closed_at(ahead) or self._stopping):
                        await at_most(pause_s, woken)
                finally:
                    self._asleep.remove(woken)
            pause_s = min(2 * pause_s, _LOOK_AGAIN_S)
        return False

    async def follow_connection(self) -> None:
        """Whatever closed while the connection was down woke nobody."""
        while True:
            seen = self._bus.nats.stats["reconnects"]
            await asyncio.sleep(1)
            if self._bus.nats.stats["reconnects"] != seen:
                self._wake_all()

    def stop(self) -> None:
        self._stopping = True
        self._wake_all()

    def _wake_all(self) -> None:
        for woken in self._asleep:
            woken.set()
