"""Copying labels and imported precedents from the bus into the database, and embedding them.

Each change that a search would notice takes the next `revision`. A precedent that is gone leaves
a bare row, so that every replica's memory learns of it.
"""

import hashlib

from sqlalchemy import ColumnElement, bindparam, delete, insert, select, true, update
from sqlalchemy.ext.asyncio import AsyncConnection

from magi_recorder.database import Database
from magi_recorder.precedents.index import Entry
from magi_recorder.precedents.vectors import vectors_of
from magi_recorder.tables import BOOKMARK, PRECEDENT_BOOKMARK, PRECEDENTS
from magi_shared.contract.precedents import Dropped, Precedent
from magi_shared.models.embedding import Embedder
from magi_shared.stores.connection import Bus

_BATCH, _EMBEDDED_AT_ONCE = 500, 32
_MARK = PRECEDENT_BOOKMARK
_BARE = dict.fromkeys({*PRECEDENTS.c.keys()} - {"id", "revision"})


async def forget(connection: AsyncConnection, which: ColumnElement[bool]) -> None:
    gone = _BARE | {"revision": await _next_revision(connection)}
    await connection.execute(update(PRECEDENTS).where(which).values(gone))


async def forget_all(connection: AsyncConnection) -> None:
    await forget(connection, true())
    await connection.execute(update(_MARK).values(seq=0, sha256=""))


async def _next_revision(connection: AsyncConnection) -> int:
    """This locks the row, so revisions are committed in order."""
    bumped = update(_MARK).values(revision=_MARK.c.revision + 1).returning(_MARK.c.revision)
    revision: int = (await connection.execute(bumped)).scalar_one()
    return revision


class Copying:
    def __init__(self, bus: Bus, database: Database) -> None:
        self._bus, self._database = bus, database
        self._passed = 0, 0
        """From this bookmark up to this sequence there is nothing to copy."""

    async def catch_up(self) -> None:
        head = await self._bus.work.last_seq()
        while True:
            async with self._database.transaction() as connection:
                after, sha256 = (
                    await connection.execute(select(_MARK.c.seq, _MARK.c.sha256))
                ).one()
                cases_at = (await connection.execute(select(BOOKMARK.c.seq))).scalar_one()
            if self._passed == (after, head):
                return
            if not await self._is_in_log(after, sha256, head):
                async with self._database.transaction() as connection:
                    await forget_all(connection)
                continue
            start, end = self._passed
            read_to = end if after == start and end <= head else after
            if not (entries := await self._bus.precedents.changes(read_to, head, _BATCH)):
                self._passed = after, head
                return
            changes = {entry.seq: await self._bus.precedents.read(entry) for entry in entries}
            reached = {
                "seq": entries[-1].seq,
                "sha256": hashlib.sha256(entries[-1].data).hexdigest(),
            }
            async with self._database.transaction() as connection:
                # If another replica has gone on with the cases, one of these may have been deleted.
                unmoved = update(BOOKMARK).where(BOOKMARK.c.seq == cases_at).values(seq=cases_at)
                moved = update(_MARK).where(_MARK.c.seq == after).values(reached)
                if (await connection.execute(unmoved)).rowcount and (
                    await connection.execute(moved)
                ).rowcount:
                    await write(connection, changes)

    async def _is_in_log(self, seq: int, sha256: str, head: int) -> bool:
        """A log that was wiped or restored is shorter, or has another entry there."""
        if seq > head and seq > await self._bus.work.last_seq():
            return False
        entry = await self._bus.work.next(">", seq - 1) if seq else None
        return not entry or entry.seq != seq or hashlib.sha256(entry.data).hexdigest() == sha256


async def write(connection: AsyncConnection, changes: dict[int, Precedent | Dropped]) -> None:
    """`changes` are by their sequence in the log."""
    latest = {change.id: (seq, change) for seq, change in changes.items()}
    bare = _BARE | {"revision": await _next_revision(connection)}
    rows = [
        bare | (_row(seq, change) if isinstance(change, Precedent) else {"id": change.id})
        for seq, change in latest.values()
    ]
    await connection.execute(delete(PRECEDENTS).where(PRECEDENTS.c.id.in_(latest)))
    await connection.execute(insert(PRECEDENTS), rows)


def _row(seq: int, precedent: Precedent) -> dict[str, object]:
    body = precedent.model_dump_json().encode()
    return Entry.of(precedent, seq)._asdict() | {"council": precedent.council, "body": body}


def unembedded(council: str) -> ColumnElement[bool]:
    return (PRECEDENTS.c.council == council) & PRECEDENTS.c.model.is_(None)


async def unembed_others(database: Database, model: str) -> None:
    """Two models' vectors cannot be compared."""
    async with database.transaction() as connection:
        others = update(PRECEDENTS).where(PRECEDENTS.c.model != model)
        await connection.execute(others.values(model=None, vector=None))


async def embed_some(database: Database, embedder: Embedder, council: str) -> bool:
    """False if none was left."""
    async with database.transaction() as connection:
        wanted = select(PRECEDENTS.c.seq, PRECEDENTS.c.body).where(unembedded(council))
        found = await connection.execute(wanted.order_by(PRECEDENTS.c.seq).limit(_EMBEDDED_AT_ONCE))
        due = {seq: Precedent.model_validate_json(body) for seq, body in found}
    if not due:
        return False
    vectors = await vectors_of(embedder, (precedent.text for precedent in due.values()))
    rows = [
        {"its_id": precedent.id, "its_seq": seq, "vector": vector.astype("<f2").tobytes()}
        for (seq, precedent), vector in zip(due.items(), vectors, strict=True)
    ]
    unchanged = PRECEDENTS.c.id == bindparam("its_id"), PRECEDENTS.c.seq == bindparam("its_seq")
    async with database.transaction() as connection:
        embedded = {"model": embedder.name, "revision": await _next_revision(connection)}
        await connection.execute(update(PRECEDENTS).where(*unchanged).values(embedded), rows)
    return True
