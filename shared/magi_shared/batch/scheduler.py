"""Keeping a bounded number of cases open until none is due."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from pydantic_core import from_json

from magi_shared.batch.budget import CostCap
from magi_shared.batch.journal import BatchJournal, Due
from magi_shared.contract.result import Result
from magi_shared.jobs import cancel

_MOST_BAD_KEYS = 10


class Asker(Protocol):
    """The way to a council."""

    async def ask(self, request: dict[str, Any]) -> Result:
        """The result, once the case closes or waits. Asking again gives the same case."""

    async def has(self, case_id: str) -> bool:
        """False if the case never arrived, or was deleted."""


class Scheduler:
    """`told` hears of each result."""

    def __init__(
        self,
        asker: Asker,
        journal: BatchJournal,
        budget: CostCap,
        told: Callable[[Result], Awaitable[None]],
    ) -> None:
        self._asker, self._journal, self._budget = asker, journal, budget
        self._told = told
        self._open: set[asyncio.Task[None]] = set()
        self._bad_keys = 0
        self._refusal: BaseException | None = None

    async def all(self, concurrency: int) -> str | None:
        """Gives the reason, if it stopped short. Some cases may still be open."""
        for due in self._journal.due():
            while self._open and not (len(self._open) < concurrency and self._affords(due)):
                await self._reap()
            if self._refusal:
                break
            if self._bad_keys >= _MOST_BAD_KEYS:
                return "The model's key was refused again and again"
            if not self._affords(due):
                return self._budget.why_it_stops()
            self._open.add(asyncio.create_task(self._settle(due)))
        return None

    async def finish(self) -> None:
        """Wait for the cases that are open, since they are paid for."""
        while self._open:
            await self._reap()
        if self._refusal:
            raise self._refusal

    async def stop_waiting(self) -> None:
        """Stop waiting. The cases go on, and the next run picks them up."""
        await cancel(*self._open)

    def _affords(self, due: Due) -> bool:
        return bool(due.case_id) or self._budget.allows(len(self._open) + 1)

    async def _reap(self) -> None:
        done, self._open = await asyncio.wait(self._open, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            self._refusal = task.exception() or self._refusal

    async def _settle(self, due: Due) -> None:
        result = None
        if due.case_id and await self._asker.has(due.case_id):
            result = await self._ask(due, due.case_id)
            self._record(due, result, None)
        if not result or result.status in ("failed", "cancelled"):
            if due.case_id and not self._budget.allows(len(self._open)):
                return
            started = time.monotonic()
            result = await self._ask(due, self._journal.begin(due.key))
            self._record(due, result, round(time.monotonic() - started, 3))
        self._bad_keys = (
            self._bad_keys + 1 if result.error and result.error.code == "bad_key" else 0
        )
        await self._told(result)

    async def _ask(self, due: Due, case_id: str) -> Result:
        return await self._asker.ask(from_json(due.request) | {"case_id": case_id})

    def _record(self, due: Due, result: Result, seconds: float | None) -> None:
        self._budget.charge(self._journal.record(due.key, result, seconds), result.usage)
