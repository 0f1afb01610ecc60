"""Reading the list of cases."""

from datetime import UTC

from sqlalchemy import ColumnElement, func, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from magi_recorder.rows import words
from magi_recorder.tables import CASES
from magi_shared.contract.history import Listed, Page, Query, position

_EXACT = {"verdict", "mode", "status", "split", "conversation_id"}


async def page(connection: AsyncConnection, query: Query) -> Page:
    limit = query.listing.limit
    found = await connection.execute(
        select(*(CASES.c[name] for name in Listed.model_fields))
        .where(*_conditions(query, connection.dialect.name))
        .order_by(CASES.c.timestamp.desc(), CASES.c.case_id.desc())
        .limit(limit + 1)
    )
    # SQLite keeps no zone.
    cases = [
        Listed(**{**row, "timestamp": row["timestamp"].replace(tzinfo=UTC)})
        for row in found.mappings()
    ]
    more = len(cases) > limit
    return Page(cases=cases[:limit], next_cursor=cases[limit - 1].cursor() if more else None)


async def count(connection: AsyncConnection) -> int:
    return (await connection.execute(select(func.count()).select_from(CASES))).scalar_one()


def _conditions(query: Query, dialect: str) -> list[ColumnElement[bool]]:
    wanted = query.listing
    exact = wanted.model_dump(include=_EXACT) | {"owner": query.owner}
    conditions = [CASES.c[name] == value for name, value in exact.items() if value is not None]
    if wanted.since:
        conditions.append(CASES.c.timestamp >= wanted.since)
    if wanted.until:
        conditions.append(CASES.c.timestamp <= wanted.until)
    if wanted.cursor:
        conditions.append(tuple_(CASES.c.timestamp, CASES.c.case_id) < position(wanted.cursor))
    # Bytes are compared, so no character is special and a word may be as short as one.
    find = func.instr if dialect == "sqlite" else func.pg_catalog.position
    return conditions + [find(CASES.c.words, word) > 0 for word in words(wanted.q or "")]
