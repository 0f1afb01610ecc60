"""A seat's clock. Background work tells the judge how far its time in queues has moved it."""

import asyncio
from datetime import datetime, timedelta

from magi_shared.bus.faults import retry_forever
from magi_shared.contract.base import now
from magi_shared.contract.events import Handoff
from magi_shared.domain.case_state import Claim
from magi_shared.models.clock import Clock
from magi_shared.stores.connection import Bus

_TICK = timedelta(seconds=0.25)
_LONGEST_LEAD = timedelta(seconds=10)
"""The judge is told a little too much, so that it need not be told again at every tick."""


class Timekeeper:
    def __init__(self, bus: Bus, handoff: Handoff, claim: Claim) -> None:
        self._bus, self._handoff = bus, handoff
        self._place = handoff.case_id, handoff.seat, handoff.round
        self._told = handoff.deadline
        self.clock = Clock(handoff.deadline, background=claim.background)

    async def start(self) -> None:
        """Give back the time for which the handoff was queued, unless a worker has had it since."""
        handoff = self._handoff
        if not self.clock.background or now() - handoff.ts < _TICK:
            return
        if await self._bus.cases.awaits_worker(*self._place):
            await self._tell(now() + max(handoff.deadline - handoff.ts, timedelta()))
        elif extended := await self._bus.deadline_extensions.latest(*self._place):
            self._told = max(self._told, extended)
        self.clock = Clock(self._told, background=True)

    async def keep_judge_told(self) -> None:
        lead = min(_LONGEST_LEAD, (self._handoff.deadline - self._handoff.ts) / 2)
        while True:
            await asyncio.sleep(_TICK.total_seconds())
            if self.clock.deadline > self._told:
                await self._tell(self.clock.deadline + lead)

    async def _tell(self, deadline: datetime) -> None:
        await retry_forever(lambda: self._bus.deadline_extensions.grant(*self._place, deadline))
        self._told = deadline
