"""The recorder's wiring."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from magi_recorder import item_listing, listing, work_listing
from magi_recorder.database import Database
from magi_recorder.recorder import Recorder
from magi_shared.bus import queries
from magi_shared.bus.connection import Bus
from magi_shared.contract import board
from magi_shared.contract.board import Asked
from magi_shared.contract.history import Form, Query
from magi_shared.service.host import Desk, Service
from magi_shared.settings import Settings

_READINGS: dict[str, tuple[Any, Any]] = {
    queries.CASES: (Query, listing.page),
    queries.RULINGS: (Asked[board.RulingSearch], listing.rulings),
    queries.ITEMS: (Asked[board.ItemSearch], item_listing.page),
    queries.FIGURES: (Asked[Form], item_listing.figures),
    queries.HANDOFFS: (Asked[board.HandoffFilters], work_listing.handoffs),
    queries.ACTIVITY: (Asked[board.LogFilters], work_listing.activity),
    queries.LOADS: (Asked[Form], work_listing.loads),
    queries.LEDGER: (Asked[board.Period], work_listing.ledger),
}


@asynccontextmanager
async def wire(bus: Bus, settings: Settings) -> AsyncIterator[Service]:
    database = Database(settings)
    recorder = Recorder(bus.log, database)
    try:
        await recorder.start()
        yield Service(
            desks=[
                *(
                    Desk(subject, queries.replying(partial(recorder.answer, *reading)))
                    for subject, reading in _READINGS.items()
                ),
                Desk(queries.PROGRESS, queries.replying(recorder.progress)),
                Desk(queries.REBUILD, queries.replying(recorder.rebuild)),
            ],
            chores=[recorder.follow],
            trouble=lambda: recorder.trouble,
        )
    finally:
        await database.disconnect()
