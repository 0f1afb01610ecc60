"""Whether the store and the queues have room for another case."""

import asyncio
import time

from magi_shared import telemetry
from magi_shared.contract.errors import Refusal
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus

_WORK_QUEUES = ("gatekeeper-", "persona-", "tasks-", "background-")
_SAMPLE_S = 0.25


class Capacity:
    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._bus, self._settings = bus, settings
        self._sampled_at = 0.0
        self._waiting = self._stored_bytes = 0

    def count_one(self) -> None:
        """So that a burst between two samples cannot pass the limit."""
        self._waiting += 1

    async def is_crowded(self) -> bool:
        """Jobs then wait, which leaves the other half of the queue to gates."""
        await self.sample()
        return 2 * self._waiting >= self._settings.max_queue

    async def check_room(self) -> None:
        await self.sample()
        if self._stored_bytes >= self._settings.max_store_bytes:
            raise Refusal(
                "unavailable",
                "The store is full. Open cases will finish; for new ones, delete old cases "
                "or raise MAGI_MAX_STORE_BYTES",
            )
        if self._waiting >= self._settings.max_queue:
            raise Refusal(
                "unavailable",
                f"The queue is full, at {self._settings.max_queue} cases. Try again shortly",
            )

    async def sample(self) -> None:
        """Measure the queue and the store, a few times a second at most."""
        if time.monotonic() - self._sampled_at < _SAMPLE_S:
            return
        self._sampled_at = time.monotonic()
        bus = self._bus
        sizes = asyncio.gather(bus.log.size(), bus.work.size(), bus.jobs.size())
        stored, backlogs = await asyncio.gather(sizes, bus.log.backlogs())
        self._stored_bytes = sum(stored)
        telemetry.STORE_USED.set(self._stored_bytes / self._settings.max_store_bytes)
        work_queues = (name for name in backlogs if name.startswith(_WORK_QUEUES))
        self._waiting = max((backlogs[name] for name in work_queues), default=0)
