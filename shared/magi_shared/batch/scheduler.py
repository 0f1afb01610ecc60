"""Keeping a bounded number of cases open until none is due."""

import asyncio
import hashlib
import time
from typing import Any, Protocol

from pydantic_core import from_json

from magi_shared.batch.budget import CostCap
from magi_shared.batch.journal import BatchJournal, Due
from magi_shared.contract.errors import Problem
from magi_shared.contract.history import QUESTION_CHARS
from magi_shared.contract.jobs import JobRow
from magi_shared.contract.result import Result
from magi_shared.jobs import cancel

_MOST_BAD_KEYS = 10


class Stopped(Exception):
    """A job ends short of its last row, and another can go on from there."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(code=code, message=message)


class Asker(Protocol):
    """The way to a council, and to where a job's rows are safe."""

    async def ask(self, request: dict[str, Any]) -> Result:
        """The result, once the case closes or waits. Asking again gives the same case."""

    async def has(self, case_id: str) -> bool:
        """False if the case never arrived, or was deleted."""

    async def keep(self, row: JobRow) -> None: ...

    async def await_turn(self) -> None:
        """Returns when another case may start, or raises `Stopped`."""


class Scheduler:
    def __init__(self, job_id: str, asker: Asker, journal: BatchJournal, budget: CostCap) -> None:
        self._job_id, self._asker, self._journal, self.budget = job_id, asker, journal, budget
        self._open: set[asyncio.Task[None]] = set()
        self._bad_keys = 0
        self._fault: BaseException | None = None
        self.done = 0

    async def run(self, concurrency: int) -> None:
        """If it is cancelled, the open cases go on, and the next run picks them up."""
        try:
            try:
                await self._start_each(concurrency)
            except Stopped as stopped:
                self._fault = stopped
            while self._open:  # They are paid for.
                await self._reap()
        finally:
            await cancel(*self._open)
        if self._fault:
            raise self._fault

    async def _start_each(self, concurrency: int) -> None:
        for due in self._journal.due():
            while self._open and not (len(self._open) < concurrency and self._affords(due)):
                await self._reap()
            if self._fault:
                return
            if self._bad_keys >= _MOST_BAD_KEYS:
                raise Stopped("bad_key", "The model's key was refused again and again")
            if not self._affords(due):
                raise Stopped("budget_exceeded", self.budget.why_it_stops())
            await self._asker.await_turn()
            self._open.add(asyncio.create_task(self._settle(due)))

    def _affords(self, due: Due) -> bool:
        return bool(due.case_id) or self.budget.allows(len(self._open) + 1)

    async def _reap(self) -> None:
        done, self._open = await asyncio.wait(self._open, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            self._fault = task.exception() or self._fault

    async def _settle(self, due: Due) -> None:
        row = self._journal.row(due.key)
        if not (row and due.case_id and await self._asker.has(due.case_id)):
            result = None
        else:
            row, result = await self._ask(due, row, None)
        if not result or result.status in ("failed", "cancelled"):
            if due.case_id and not self.budget.allows(len(self._open)):
                return
            # Its id is kept before it is used, so no case is lost.
            await self._keep(row := self._next_case(due.key, row))
            row, result = await self._ask(due, row, time.monotonic())
        refused = result.error and result.error.code == "bad_key"
        self._bad_keys = self._bad_keys + 1 if refused else 0
        self.done += 1

    def _next_case(self, key: bytes, last: JobRow | None) -> JobRow:
        """Should two workers have the job for a moment, they arrive at the same case."""
        seed = f"{self._job_id} {key.hex()} {last and last.case_id}"
        return JobRow(
            key=key.hex(),
            case_id=hashlib.sha256(seed.encode()).hexdigest()[:32],
            status="running",
            earlier_usd=last.earlier_usd + last.usd if last else 0,
        )

    async def _ask(self, due: Due, row: JobRow, since: float | None) -> tuple[JobRow, Result]:
        result = await self._asker.ask(from_json(due.request) | {"case_id": row.case_id})
        usd = result.usage.cost_usd or 0
        self.budget.charge(usd - row.usd, result.usage)
        answered = {
            "status": result.status,
            "result": _brief(result),
            "seconds": round(time.monotonic() - since, 3) if since else row.seconds,
            "usd": usd,
        }
        await self._keep(row := row.model_copy(update=answered))
        return row, result

    async def _keep(self, row: JobRow) -> None:
        await self._asker.keep(row)
        self._journal.put([row])


def _brief(result: Result) -> Result:
    """Less what its ruling or the table has already, so that a row always fits in a message."""
    twice: dict[str, object] = {"melchior": None, "balthasar": None, "casper": None, "votes": []}
    return result.model_copy(update=twice | {"question": result.question[:QUESTION_CHARS]})
