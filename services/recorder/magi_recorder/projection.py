"""Copying the log into the database.

The bookmark moves in the same transaction as the rows, and only from where it was read. So an
entry is applied once and in order, whatever crashes and however many replicas there are.
"""

import hashlib
from collections.abc import Callable
from contextlib import aclosing
from typing import NamedTuple, Self

import structlog
from pydantic import ValidationError
from sqlalchemy import select, update

from magi_recorder import writing
from magi_recorder.activity_projection import Fact
from magi_recorder.database import Database
from magi_recorder.precedents.copying import forget_all
from magi_recorder.tables import BOOKMARK
from magi_shared.bus import subjects
from magi_shared.bus.garbage import passed_over
from magi_shared.bus.log import Entry, Log
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import EVENT
from magi_shared.contract.items import STORED
from magi_shared.contract.queries import Pause
from magi_shared.domain.case_state import CASE_STATE

_BATCH_ENTRIES, _BATCH_BYTES = 2000, 2 << 20
_STEPS = {"start", "cost", "wait", "go", "answer"}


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
        self._passed = Bookmark(), 0
        """From this bookmark up to this sequence there is nothing to copy, only text and such."""

    async def catch_up(self) -> None:
        """Apply all that the log holds now."""
        head = await self._log.head()
        while True:
            bookmark = await self._bookmark()
            if not await self._is_in_log(bookmark):
                structlog.get_logger().warning("the database is of another log, and is made again")
                await self.empty()
                continue
            start, end = self._passed
            after = end if bookmark.seq and start == bookmark and end <= head else bookmark.seq
            if not (batch := await self._batch(after, head)):
                self._passed = bookmark, max(head, after)
                return
            await self._apply(batch, bookmark)

    async def empty(self) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(update(BOOKMARK).values(Bookmark()._asdict()))
            await writing.clear(connection)
            await forget_all(connection)

    async def _bookmark(self) -> Bookmark:
        async with self._database.transaction() as connection:
            row = (await connection.execute(select(BOOKMARK))).one()
        return Bookmark(row.seq, row.subject, row.sha256)

    async def _is_in_log(self, bookmark: Bookmark) -> bool:
        """A log that was wiped or restored has another entry there, or none."""
        if not bookmark.seq:
            return True
        entry = await self._log.next(bookmark.subject, bookmark.seq - 1)
        if entry and entry.seq == bookmark.seq:
            return Bookmark.at(entry) == bookmark
        id = subjects.case_id_in(bookmark.subject)
        for mark in (subjects.state(id, "deleted"), subjects.item(id, "*", "removed")):
            if await self._log.next(mark, bookmark.seq):
                return True
        return False

    async def _batch(self, after: int, until: int) -> list[Entry]:
        batch, size = [], 0
        async with aclosing(self._log.read(">", after, until)) as entries:
            async for entry in entries:
                if _reader_of(entry):
                    batch.append(entry)
                    size += len(entry.data)
                    if len(batch) == _BATCH_ENTRIES or size > _BATCH_BYTES:
                        break
        return batch

    async def _apply(self, batch: list[Entry], after: Bookmark) -> None:
        facts = {entry.seq: fact for entry in batch if (fact := _fact_in(entry))}
        async with self._database.transaction() as connection:
            moved = await connection.execute(
                update(BOOKMARK)
                .where(BOOKMARK.c.seq == after.seq, BOOKMARK.c.sha256 == after.sha256)
                .values(Bookmark.at(batch[-1])._asdict())
            )
            if moved.rowcount:
                if not after.seq:
                    await writing.clear(connection)
                await writing.write(connection, facts)


def _reader_of(entry: Entry) -> Callable[[bytes], Fact] | None:
    """None for what no table shows."""
    match entry.subject.split(".")[1:]:
        case ["case", _, "seat", _, _, step]:
            asks = step == "tool" and entry.data.startswith(b'{"type":"input_request"')
            return EVENT.validate_json if asks or step in _STEPS else None
        case ["case", _, "handoff" | "cue", *_]:
            return EVENT.validate_json
        case ["record", *_]:
            return CASE_STATE.validate_json
        case ["item", *_]:
            return STORED.validate_json
        case ["pause", _]:
            return Pause.model_validate_json
    return None


def _fact_in(entry: Entry) -> Fact | None:
    read = _reader_of(entry)
    assert read
    try:
        return read(entry.data)
    except ValidationError:
        if passed_over("recorder", entry):
            return None
        message = f"The recorder cannot read {entry.subject}. If a later release wrote it, upgrade"
        raise Refusal("unavailable", message) from None
