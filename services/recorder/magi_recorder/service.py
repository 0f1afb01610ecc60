"""The recorder's wiring."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from pydantic import BaseModel

from magi_recorder import activity_queries, case_queries, item_queries
from magi_recorder.database import Database
from magi_recorder.precedents.library import Library
from magi_recorder.recorder import Recorder
from magi_shared.contract import precedents, queries
from magi_shared.contract.history import Form, Query
from magi_shared.contract.queries import Asked
from magi_shared.contract.trust import SharesQuery
from magi_shared.models.embedding import open_embedder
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
    recorder_client.SHARES: (SharesQuery, case_queries.shares),
}


@asynccontextmanager
async def wire(bus: Bus, settings: Settings) -> AsyncIterator[Service]:
    database = Database(settings)
    library = Library(database, open_embedder(settings.embedding_model), bus.councils)
    recorder = Recorder(bus, database, library)
    of_precedents: dict[str, tuple[Any, Any]] = {
        recorder_client.CONSULT: (precedents.Enquiry, library.consult),
        recorder_client.PRECEDENTS: (precedents.PrecedentSearch, library.page),
        recorder_client.FIT: (precedents.FitRequest, library.fit),
        recorder_client.LEFT_OVER: (precedents.LeftOverRequest, library.left_over),
    }
    answers: dict[str, Callable[[bytes], Awaitable[BaseModel]]] = {
        **{subject: partial(recorder.answer, *how) for subject, how in _READINGS.items()},
        **{subject: partial(recorder.when_current, *how) for subject, how in of_precedents.items()},
        recorder_client.PROGRESS: recorder.progress,
        recorder_client.REBUILD: recorder.rebuild,
    }
    try:
        await recorder.start()
        yield Service(
            endpoints=[
                RpcEndpoint(subject, recorder_client.replying(answer))
                for subject, answer in answers.items()
            ],
            background_tasks=[recorder.follow, library.follow],
            not_ready=lambda: recorder.not_ready,
        )
        await recorder.finish()
    finally:
        await database.disconnect()
