"""Deleting cases once they have been closed for `retention_days`."""

import asyncio
from contextlib import suppress

import structlog

from magi_shared.bus import subjects
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import CaseClosed
from magi_shared.stores.cases import RETENTION
from magi_shared.stores.connection import Bus

ENTRIES_IN_A_BLOCK = 12_000
"""About what fits in one of JetStream's files of 8 MB."""

_LONGEST_SLEEP_S, _DAY_S = 60, 86_400


class Retention:
    """Deletion removes `case_closed` too, so the first one in the log is the next to expire."""

    def __init__(self, bus: Bus, days: float) -> None:
        self._bus, self._keep_s = bus, days * _DAY_S
        self._after = 0

    async def enforce(self) -> None:
        while True:
            left_s = await self.sweep()
            await asyncio.sleep(min(max(left_s, 0.1), _LONGEST_SLEEP_S))

    async def sweep(self) -> float:
        """Delete what has expired. Gives the seconds until anything else can."""
        while entry := await self._bus.log.next(subjects.case("*", "closed"), self._after):
            closed = CaseClosed.model_validate_json(entry.data)
            if (left := self._left_s(closed)) > 0:
                return left
            # A case that another replica has half erased looks open for a moment.
            with suppress(Refusal):
                overwrite = not await self._block_expires_soon(entry.seq)
                await self._bus.cases.delete(closed.case_id, by=RETENTION, overwrite=overwrite)
                structlog.get_logger().info("case expired", case_id=closed.case_id)
            self._after = entry.seq
        return self._keep_s

    async def _block_expires_soon(self, seq: int) -> bool:
        """NATS then drops it whole. Overwriting each case would keep a busy disk from all else."""
        later = await self._bus.log.next(subjects.case("*", "closed"), seq + ENTRIES_IN_A_BLOCK)
        return (
            later is not None and self._left_s(CaseClosed.model_validate_json(later.data)) < _DAY_S
        )

    def _left_s(self, closed: CaseClosed) -> float:
        return self._keep_s - (now() - closed.ts).total_seconds()
