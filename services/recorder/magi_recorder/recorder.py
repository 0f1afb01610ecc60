"""Keeping the database current, and answering from it only when it is."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import structlog
from pydantic import BaseModel, ValidationError
from sqlalchemy.ext.asyncio import AsyncConnection

from magi_recorder import case_queries, schema
from magi_recorder.database import Database
from magi_recorder.precedents.copying import Copying
from magi_recorder.precedents.library import Library
from magi_recorder.projection import Projection
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.errors import Refusal, explain
from magi_shared.contract.history import Progress
from magi_shared.stores.connection import Bus
from magi_shared.waiting import at_most

Q = TypeVar("Q", bound=BaseModel)

_POLL_S = 1
_PATIENCE_S = 2
_LAST_PASS_S = 5


class Recorder:
    def __init__(self, bus: Bus, database: Database, library: Library) -> None:
        self.not_ready: str | None = None
        self._database, self._projection = database, Projection(bus.log, database)
        self._precedents, self._library = Copying(bus, database), library
        self._migrated = False
        self._wanted = asyncio.Event()
        self._next_pass = asyncio.Event()

    async def start(self) -> None:
        """A database that is down is waited for. One from a later release stops the service."""
        try:
            await self._migrate()
        except schema.TooNew:
            raise
        except Refusal as refusal:
            await self._note_fault(refusal)

    async def follow(self) -> None:
        while True:
            self._wanted.clear()
            passed, self._next_pass = self._next_pass, asyncio.Event()
            try:
                await self._migrate()
                await self._projection.catch_up()
                await self._precedents.catch_up()
                self.not_ready = None
            except Refusal as refusal:
                await self._note_fault(refusal)
            passed.set()
            await at_most(_POLL_S, self._wanted)

    async def finish(self) -> None:
        """One last pass, so that what has just been deleted does not stay in the database."""
        if self._migrated:
            with suppress(Refusal, *BUS_FAULTS):
                async with asyncio.timeout(_LAST_PASS_S):
                    await self._projection.catch_up()
                    await self._precedents.catch_up()

    async def answer(
        self, kind: type[Q], read: Callable[[AsyncConnection, Q], Awaitable[BaseModel]], body: bytes
    ) -> BaseModel:
        async def in_transaction(query: Q) -> BaseModel:
            async with self._database.transaction() as connection:
                return await read(connection, query)

        return await self.when_current(kind, in_transaction, body)

    async def when_current(
        self, kind: type[Q], answer: Callable[[Q], Awaitable[BaseModel]], body: bytes
    ) -> BaseModel:
        try:
            query = kind.model_validate_json(body)
        except ValidationError as error:
            message = f"The recorder cannot read this query: {explain(error)}"
            raise Refusal("unavailable", message) from None
        if not await self._caught_up():
            raise Refusal(
                "unavailable", "The recorder is catching up with the log", retry_after_s=1
            )
        return await answer(query)

    async def progress(self, _: bytes) -> Progress:
        caught_up = await self._caught_up()
        async with self._database.transaction() as connection:
            return Progress(cases=await case_queries.count(connection), caught_up=caught_up)

    async def rebuild(self, _: bytes) -> Progress:
        await self._projection.empty()
        return await self.progress(b"")

    async def _caught_up(self) -> bool:
        """Wait for a pass that starts from now, so that what was just closed or deleted shows."""
        passed = self._next_pass
        self._wanted.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_S):
                await passed.wait()
        if self.not_ready:
            raise Refusal("unavailable", self.not_ready)
        return passed.is_set()

    async def _migrate(self) -> None:
        if not self._migrated:
            async with self._database.transaction() as connection:
                await connection.run_sync(schema.upgrade)
            self._migrated, self.not_ready = True, None

    async def _note_fault(self, refusal: Refusal) -> None:
        """What comes back may be another database, such as an empty one."""
        if self.not_ready != str(refusal):
            structlog.get_logger().warning("waiting for the database", fault=str(refusal))
        self.not_ready, self._migrated = str(refusal), False
        await self._database.disconnect()
        await self._library.forget()
