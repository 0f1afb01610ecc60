"""What is noted about a case as it closes: its spend and its label. No close waits long for it."""

import asyncio

import structlog

from magi_judge.audits import gather_label
from magi_shared import telemetry
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.domain.case_state import Outcome
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus

_PATIENCE_S, _ONCE_CLOSED_S = 0.5, 10


class Bookkeeping:
    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._bus, self._settings = bus, settings
        self._failing, self._under_way = False, 0

    async def keep(self, outcome: Outcome, *, closed: bool, deleted: bool = False) -> bool:
        """False if it has to be tried again, which is safe."""
        if self._failing and self._under_way >= 4:
            return False  # A stream that is silent must not take up every worker.
        self._under_way += 1
        try:
            async with asyncio.timeout(_ONCE_CLOSED_S if closed else _PATIENCE_S):
                if not deleted:
                    await gather_label(self._bus, self._settings, outcome)
                # Last, since a repeat is recognised only for an hour.
                await self._bus.spending.charge(outcome)
        except Exception as fault:
            if closed and not isinstance(fault, BUS_FAULTS):
                raise
            structlog.get_logger().warning("bookkeeping put off", fault=repr(fault))
            telemetry.JOBS.labels("judge-bookkeeping", "failed").inc()
            self._failing = True
            return False
        finally:
            self._under_way -= 1
        self._failing = False
        return True
