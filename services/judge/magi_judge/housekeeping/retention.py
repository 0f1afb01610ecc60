"""Deleting cases once they have been closed for `retention_days`."""

import asyncio
from contextlib import suppress

import structlog

from magi_shared.bus import subjects
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import CaseClosed
from magi_shared.stores.connection import Bus

_LONGEST_SLEEP_S = 60


class Retention:
    """Deletion removes `case_closed` too, so the first one in the log is the next to expire."""

    def __init__(self, bus: Bus, days: float) -> None:
        self._bus, self._keep_s = bus, days * 86_400
        self._after = 0

    async def enforce(self) -> None:
        while True:
            left_s = await self.sweep()
            await asyncio.sleep(min(max(left_s, 0.1), _LONGEST_SLEEP_S))

    async def sweep(self) -> float:
        """Delete what has expired. Gives the seconds until anything else can."""
        while entry := await self._bus.log.next(subjects.case("*", "closed"), self._after):
            closed = CaseClosed.model_validate_json(entry.data)
            if (left := self._keep_s - (now() - closed.ts).total_seconds()) > 0:
                return left
            # A case that another replica has half erased looks open for a moment.
            with suppress(Refusal):
                await self._bus.cases.delete(closed.case_id, by="(retention)")
                structlog.get_logger().info("case expired", case_id=closed.case_id)
            self._after = entry.seq
        return self._keep_s
