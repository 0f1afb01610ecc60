"""The recorder's wiring."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from magi_recorder import activity_queries, case_queries, item_queries
from magi_recorder.database import Database
from magi_recorder.recorder import Recorder
from magi_shared.contract import queries
from magi_shared.contract.history import Form, Query
from magi_shared.contract.queries import Asked
from magi_shared.service.host import RpcEndpoint, Service
from magi_shared.settings import Settings
from magi_shared.stores import recorder_client
from magi_shared.stores.connection import Bus

_READINGS: dict[str, tuple[Any, Any]] = {
    recorder_client.CASES: (Query, case_queries.page),
    recorder_client.RULINGS: (Asked[queries.RulingSearch], case_queries.rulings),
    recorder_client.ITEMS: (Asked[queries.ItemSearch], item_queries.page),
    recorder_client.FIGURES: (Asked[Form], item_queries.figures),
    recorder_client.HANDOFFS: (Asked[queries.HandoffFilters], activity_queries.handoffs),
    recorder_client.ACTIVITY: (Asked[queries.LogFilters], activity_queries.activity),
    recorder_client.LOADS: (Asked[Form], activity_queries.loads),
    recorder_client.LEDGER: (Asked[queries.Period], activity_queries.ledger),
}


@asynccontextmanager
async def wire(bus: Bus, settings: Settings) -> AsyncIterator[Service]:
    database = Database(settings)
    recorder = Recorder(bus.log, database)
    try:
        await recorder.start()
        yield Service(
            endpoints=[
                *(
                    RpcEndpoint(
                        subject, recorder_client.replying(partial(recorder.answer, *reading))
                    )
                    for subject, reading in _READINGS.items()
                ),
                RpcEndpoint(recorder_client.PROGRESS, recorder_client.replying(recorder.progress)),
                RpcEndpoint(recorder_client.REBUILD, recorder_client.replying(recorder.rebuild)),
            ],
            background_tasks=[recorder.follow],
            not_ready=lambda: recorder.not_ready,
        )
    finally:
        await database.disconnect()
