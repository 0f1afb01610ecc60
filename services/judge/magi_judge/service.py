"""The judge's wiring."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from magi_judge.bench import Bench
from magi_judge.closing import Closing
from magi_shared.bus import subjects
from magi_shared.bus.connection import Bus
from magi_shared.service.host import Service
from magi_shared.service.worker import Queue
from magi_shared.settings import Settings


@asynccontextmanager
async def wire(bus: Bus, settings: Settings) -> AsyncIterator[Service]:
    bench, closing = Bench(bus), Closing(bus)
    yield Service(
        queues=[
            Queue("judge-answers", subjects.seat("*", "*", "*", "done"), bench.count),
            Queue("judge-deadlines", subjects.case("*", "opened"), bench.keep_deadline),
            Queue("judge-outcomes", subjects.record("*", "outcome"), closing.close),
            Queue("judge-tombstones", subjects.record("*", "deleted"), closing.sweep, slots=2),
        ]
    )
