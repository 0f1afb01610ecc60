"""Copying the log's records into the database.

The bookmark moves in the same transaction as the rows, and only from where it was read. So a
record is applied once and in order, whatever crashes and however many replicas there are.
"""

import hashlib
from contextlib import aclosing
from typing import NamedTuple, Self

import structlog
from pydantic import ValidationError
from sqlalchemy import delete, insert, select, update

from magi_recorder import rows
from magi_recorder.database import Database
from magi_recorder.tables import BOOKMARK, CASES
from magi_shared.bus import subjects
from magi_shared.bus.log import Entry, Log
from magi_shared.contract.errors import Refusal
from magi_shared.contract.records import RECORD, Record

_BATCH_RECORDS, _BATCH_BYTES = 500, 2 << 20


class Bookmark(NamedTuple):
    seq: int = 0
    subject: str = ""
    sha256: str = ""

    @classmethod
    def at(cls, entry: Entry) -> Self:
        return cls(entry.seq, entry.subject, hashlib.sha256(entry.data).hexdigest())


class Projection:
    def __init__(self, log: Log, database: Database) -> None:
        self._log, self._database = log, database

    async def catch_up(self) -> None:
        """Apply all that the log holds now."""
        head = await self._log.head()
        while True:
            bookmark = await self._bookmark()
            if not await self._is_in_log(bookmark):
                structlog.get_logger().warning("the database is of another log, and is made again")
                await self.empty()
            elif batch := await self._batch(bookmark.seq, head):
                await self._apply(batch, bookmark)
            else:
                return

    async def empty(self) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(update(BOOKMARK).values(Bookmark()._asdict()))
            await connection.execute(delete(CASES))

    async def _bookmark(self) -> Bookmark:
        async with self._database.transaction() as connection:
            row = (await connection.execute(select(BOOKMARK))).one()
        return Bookmark(row.seq, row.subject, row.sha256)

    async def _is_in_log(self, bookmark: Bookmark) -> bool:
        """A log that was wiped or restored has another entry there, or none."""
        if not bookmark.seq:
            return True
        if entry := await self._log.last(bookmark.subject):
            return Bookmark.at(entry) == bookmark
        case_id = subjects.case_id_in(bookmark.subject)
        tombstone = await self._log.last(subjects.record(case_id, "deleted"))
        return tombstone is not None and tombstone.seq > bookmark.seq

    async def _batch(self, after: int, until: int) -> list[Entry]:
        batch, size = [], 0
        async with aclosing(self._log.read(subjects.RECORDS, after, until)) as entries:
            async for entry in entries:
                batch.append(entry)
                size += len(entry.data)
                if len(batch) == _BATCH_RECORDS or size > _BATCH_BYTES:
                    break
        return batch

    async def _apply(self, batch: list[Entry], after: Bookmark) -> None:
        changes = rows.changes(map(_record_in, batch))
        async with self._database.transaction() as connection:
            moved = await connection.execute(
                update(BOOKMARK)
                .where(BOOKMARK.c.seq == after.seq, BOOKMARK.c.sha256 == after.sha256)
                .values(Bookmark.at(batch[-1])._asdict())
            )
            if not moved.rowcount:
                return
            await connection.execute(delete(CASES).where(CASES.c.case_id.in_(changes)))
            if kept := [row for row in changes.values() if row]:
                await connection.execute(insert(CASES), kept)


def _record_in(entry: Entry) -> Record:
    try:
        return RECORD.validate_json(entry.data)
    except ValidationError:
        message = f"The recorder cannot read {entry.subject}. If a later release wrote it, upgrade"
        raise Refusal("unavailable", message) from None
