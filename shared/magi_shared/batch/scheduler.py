"""Keeping a bounded number of cases open until none is due."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from magi._connection import Connection, MagiError
from magi_shared.batch.budget import CostCap
from magi_shared.batch.journal import BatchJournal, Due
from magi_shared.contract.result import Result
from magi_shared.service.jobs import cancel

_RATE_WINDOW_S = 65
_MOST_BAD_KEYS = 10
_PATIENCE_S = 600


class Scheduler:
    """`fields` are added to every request. `told` hears of each result."""

    def __init__(
        self,
        api: Connection,
        journal: BatchJournal,
        budget: CostCap,
        fields: dict[str, Any],
        told: Callable[[Result], Awaitable[None]],
    ) -> None:
        self._api, self._journal, self._budget = api, journal, budget
        self._fields, self._told = fields, told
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
        result = await self._pick_up(due, due.case_id) if due.case_id else None
        if not result or result.status in ("failed", "cancelled"):
            if due.case_id and not self._budget.allows(len(self._open)):
                return
            started = time.monotonic()
            result = await self._put(due, self._journal.begin(due.key))
            self._record(due, result, round(time.monotonic() - started, 3))
        self._bad_keys = (
            self._bad_keys + 1 if result.error and result.error.code == "bad_key" else 0
        )
        await self._told(result)

    async def _pick_up(self, due: Due, case_id: str) -> Result | None:
        """None if the server does not have it: it never arrived, or was deleted."""
        try:
            await self._api.request("GET", f"cases/{case_id}")
        except MagiError as error:
            if error.code == "not_found":
                return None
            raise
        result = await self._put(due, case_id)
        self._record(due, result, None)
        return result

    async def _put(self, due: Due, case_id: str) -> Result:
        request = from_json(due.request) | self._fields | {"case_id": case_id}
        since = time.monotonic()
        while True:
            try:
                return await self._ask(request)
            except MagiError as error:
                # A limit that outlasts a minute is the one on the day's spend.
                if error.code != "rate_limited" or time.monotonic() - since > _RATE_WINDOW_S:
                    raise
                await asyncio.sleep(1)

    async def _ask(self, request: dict[str, Any]) -> Result:
        """A case may be queued for any length of time, and asking again only waits again."""
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_S):
                    response = await self._api.request(
                        "POST",
                        "cases",
                        params={"wait": True},
                        json=request,
                        timeout=2 * _PATIENCE_S,
                    )
                    return Result.model_validate_json(response.content)

    def _record(self, due: Due, result: Result, seconds: float | None) -> None:
        self._budget.charge(self._journal.record(due.key, result, seconds), result.usage)
