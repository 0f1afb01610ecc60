"""Each council's index, kept as the database has it."""

import asyncio
from collections import defaultdict

import numpy as np
from sqlalchemy import select

from magi_recorder.database import Database
from magi_recorder.precedents.index import Entry, Index
from magi_recorder.tables import PRECEDENT_BOOKMARK, PRECEDENTS

_REVISIONS_AT_ONCE = 100
"""So that a first reading of a large table holds neither it all, nor the database for long."""
_COLUMNS = [PRECEDENTS.c[name] for name in (*Entry._fields, "council", "model", "vector")]


class Memory:
    def __init__(self, database: Database, model: str) -> None:
        self._database, self._model = database, model
        self._reading = asyncio.Lock()
        self._indexes = defaultdict[str, Index](Index)
        self._revision = 0

    async def index_of(self, council: str) -> Index:
        async with self._reading:
            while await self._read_some():
                pass
        return self._indexes[council]

    async def clear(self) -> None:
        async with self._reading:
            self._indexes.clear()
            self._revision = 0

    async def _read_some(self) -> bool:
        """True if there is more."""
        async with self._database.transaction() as connection:
            latest = (await connection.execute(select(PRECEDENT_BOOKMARK.c.revision))).scalar_one()
            if latest == self._revision:
                return False
            if latest < self._revision:  # It is another database.
                self._indexes.clear()
                self._revision = 0
            until = min(latest, self._revision + _REVISIONS_AT_ONCE)
            new = PRECEDENTS.c.revision.between(self._revision + 1, until)
            rows = (await connection.execute(select(*_COLUMNS).where(new))).all()
        embedded = defaultdict(list)
        for row in rows:
            for index in self._indexes.values():
                index.remove(row.id)
            if row.model == self._model:
                embedded[row.council].append(row)
        for council, its in embedded.items():
            vectors = np.frombuffer(b"".join(row.vector for row in its), "<f2")
            entries = [Entry(*row[: len(Entry._fields)]) for row in its]
            self._indexes[council].add(entries, vectors.reshape(len(its), -1))
        self._revision = until
        return bool(until < latest)
