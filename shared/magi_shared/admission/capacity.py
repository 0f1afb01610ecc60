"""Whether the store and the queues have room for another case."""

import asyncio
import time
from collections import Counter

from magi_shared import telemetry
from magi_shared.bus.disk import Disk, DiskFull
from magi_shared.contract.errors import Refusal
from magi_shared.domain.case_state import Claim
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus

_TO_OPEN = "gatekeeper-claims"
_SAMPLE_S = 0.25


class Capacity:
    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._bus, self._settings = bus, settings
        self._disk = Disk(bus.rpc, settings.embedded_store)
        self._sampled_at = 0.0
        self._stored_bytes = 0
        self._waiting: Counter[str] = Counter()

    def count_one(self, claim: Claim) -> None:
        """So that a burst between two samples cannot pass the limit."""
        self._waiting.update(_queues_of(claim).keys())

    def check_queues(self, claim: Claim) -> None:
        """Only those that this case would join, as of the last sample."""
        for queue, for_what in _queues_of(claim).items():
            if self._waiting[queue] >= (limit := self._settings.max_queue):
                message = f"The queue is full: {limit} cases wait {for_what}. Try again shortly"
                raise Refusal("unavailable", message, retry_after_s=1)

    async def is_crowded(self) -> bool:
        """Jobs then wait, which leaves to gates the other half of the one queue that they share."""
        await self.sample()
        return 2 * self._waiting[_TO_OPEN] >= self._settings.max_queue

    async def check_room(self) -> None:
        await self._disk.require_room()
        await self.sample()
        if self._stored_bytes >= self._settings.max_store_bytes:
            raise DiskFull(
                "The store is full. Open cases will finish; for new ones, delete old cases, "
                "move them to an archive with MAGI_ARCHIVE_URL, or raise MAGI_MAX_STORE_BYTES"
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
        self._waiting = Counter(backlogs)


def _queues_of(claim: Claim) -> dict[str, str]:
    """Their names, each with what a case there waits for."""
    lane = "tasks" if claim.mode == "task" else "background" if claim.background else "persona"
    agents = {f"{lane}-{seat.agent}": f"for {seat.agent}" for seat in claim.seats}
    is_turn = claim.request and claim.request.conversation_id
    turns = {"gatekeeper-turns": "for an earlier turn"} if is_turn else {}
    return {_TO_OPEN: "to be opened"} | turns | agents
