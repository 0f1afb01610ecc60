"""Writing a batch of what the log says into the tables."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Table, delete, insert, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from magi_recorder import rows
from magi_recorder.activity_projection import ActivityProjection, Fact, account_of
from magi_recorder.precedents.copying import forget
from magi_recorder.rows import Row, in_utc
from magi_recorder.tables import ACTIVITY, CASE_METADATA, CASES, HANDOFFS, ITEMS, LEDGER, PRECEDENTS
from magi_shared.contract.items import Item, Removed
from magi_shared.domain.case_state import CaseState, Tombstone


async def clear(connection: AsyncConnection) -> None:
    for table in (CASES, CASE_METADATA, ITEMS, HANDOFFS, ACTIVITY, LEDGER):
        await connection.execute(delete(table))


async def write(connection: AsyncConnection, facts: dict[int, Fact]) -> None:
    """`facts` are by their sequence in the log."""
    await _work(connection, facts)
    if changes := rows.changes(fact for fact in facts.values() if isinstance(fact, CaseState)):
        kept = [row for row in changes.values() if row]
        await _replace(connection, CASES, CASES.c.case_id.in_(changes), kept)
        pairs = rows.metadata_rows(kept)
        await _replace(connection, CASE_METADATA, CASE_METADATA.c.case_id.in_(changes), pairs)
    if items := {
        (fact.was if isinstance(fact, Removed) else fact.kind, fact.id): fact
        for fact in facts.values()
        if isinstance(fact, Item | Removed)
    }:
        kept = [rows.item_row(item) for item in items.values() if isinstance(item, Item)]
        await _replace(connection, ITEMS, tuple_(ITEMS.c.kind, ITEMS.c.id).in_(items), kept)


async def _work(connection: AsyncConnection, facts: dict[int, Fact]) -> None:
    accounts = set(filter(None, map(account_of, facts.values())))

    async def held(table: Table, *only: ColumnElement[Any]) -> list[Row]:
        found = await connection.execute(
            select(*only or table.c).where(table.c.case_id.in_(accounts))
        )
        return [in_utc(row) for row in found.mappings()]

    cases = await held(CASES, CASES.c.case_id, CASES.c.status)
    closed = (row["case_id"] for row in cases if row["status"] not in ("running", "waiting"))
    projection = ActivityProjection(await held(HANDOFFS), await held(LEDGER), closed)
    for seq, fact in facts.items():
        projection.enter(seq, fact)
    await _replace(connection, HANDOFFS, HANDOFFS.c.case_id.in_(accounts), projection.handoffs)
    await _replace(connection, LEDGER, LEDGER.c.case_id.in_(accounts), projection.ledger)
    if projection.activity:
        await connection.execute(insert(ACTIVITY), projection.activity)
    if deleted := [fact.case_id for fact in facts.values() if isinstance(fact, Tombstone)]:
        await connection.execute(delete(ACTIVITY).where(ACTIVITY.c.case_id.in_(deleted)))
        await forget(connection, PRECEDENTS.c.id.in_(deleted))
    if removed := [fact.id for fact in facts.values() if isinstance(fact, Removed)]:
        await connection.execute(delete(ACTIVITY).where(ACTIVITY.c.item_id.in_(removed)))


async def _replace(
    connection: AsyncConnection, table: Table, old: ColumnElement[bool], new: Sequence[Row]
) -> None:
    await connection.execute(delete(table).where(old))
    if new:
        await connection.execute(insert(table), new)
