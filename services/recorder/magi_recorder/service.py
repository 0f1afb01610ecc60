"""The recorder's wiring."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from magi_recorder.database import Database
from magi_recorder.recorder import Recorder
from magi_shared.bus import queries
from magi_shared.bus.connection import Bus
from magi_shared.service.host import Desk, Service
from magi_shared.settings import Settings


@asynccontextmanager
async def wire(bus: Bus, settings: Settings) -> AsyncIterator[Service]:
    database = Database(settings)
    recorder = Recorder(bus.log, database)
    try:
        await recorder.start()
        yield Service(
            desks=[
                Desk(queries.CASES, queries.replying(recorder.cases)),
                Desk(queries.PROGRESS, queries.replying(recorder.progress)),
                Desk(queries.REBUILD, queries.replying(recorder.rebuild)),
            ],
            chores=[recorder.follow],
            trouble=lambda: recorder.trouble,
        )
    finally:
        await database.disconnect()
