"""Reading the list of cases."""

from sqlalchemy import ColumnElement, func, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from magi_recorder import searching
from magi_recorder.activity_projection import WAITS_FOR
from magi_recorder.rows import Row, in_utc, pair_sha256
from magi_recorder.tables import CASE_METADATA, CASES, HANDOFFS
from magi_shared.contract.history import Listed, Page, Query, position
from magi_shared.contract.queries import Asked, CaseIds, RulingSearch
from magi_shared.contract.trust import DayShares, Shares, SharesQuery

_EXACT = {"verdict", "mode", "status", "split", "conversation_id", "council"}


async def page(connection: AsyncConnection, query: Query) -> Page:
    limit = query.listing.limit
    stored = (CASES.c[name] for name in Listed.model_fields if name != "waits_for")
    found = await connection.execute(
        select(*stored)
        .where(*_conditions(connection, query))
        .order_by(CASES.c.timestamp.desc(), CASES.c.case_id.desc())
        .limit(limit + 1)
    )
    # A recorder of an earlier release, still running, writes rows without the newer columns.
    rows: list[Row] = [in_utc(r) | {"metadata": r["metadata"] or {}} for r in found.mappings()]
    waits = await _waits(connection, [r["case_id"] for r in rows if r["status"] == "running"])
    cases = [Listed(**row, waits_for=waits.get(row["case_id"])) for row in rows]
    more = len(cases) > limit
    return Page(cases=cases[:limit], next_cursor=cases[limit - 1].cursor() if more else None)


async def _waits(connection: AsyncConnection, ids: list[str]) -> dict[str, str | None]:
    """A case's row does not change when a seat stops to wait, but its handoff's does."""
    if not ids:
        return {}
    blocked = select(HANDOFFS.c.case_id, HANDOFFS.c.result).where(
        HANDOFFS.c.case_id.in_(ids), HANDOFFS.c.stage == "blocked"
    )
    reasons = {words: reason for reason, words in WAITS_FOR.items()}
    return {id: reasons.get(words) for id, words in await connection.execute(blocked)}


async def rulings(connection: AsyncConnection, asked: Asked[RulingSearch]) -> CaseIds:
    ruled = select(CASES.c.case_id).where(
        CASES.c.owner == asked.owner, CASES.c.verdict.is_not(None)
    )
    closest = await searching.closest(connection, ruled, CASES.c.words, asked.wanted.like)
    found = await connection.scalars(
        closest.order_by(CASES.c.timestamp.desc()).limit(asked.wanted.limit)
    )
    return CaseIds(case_ids=list(found))


async def shares(connection: AsyncConnection, query: SharesQuery) -> Shares:
    column, is_sqlite = CASES.c, connection.dialect.name == "sqlite"
    day = func.date(column.timestamp if is_sqlite else func.timezone("UTC", column.timestamp))
    deciders = (
        # A case that failed has a `final` too, which nobody decided.
        func.count().filter(column.decided_by == who, column.status != "failed").label(who)
        for who in ("precedent", "council", "person", "expiry")
    )
    days = select(day.label("day"), func.sum(column.cost_usd).label("cost_usd"), *deciders).where(
        column.council == query.council, column.timestamp >= query.since
    )
    if query.owner:
        days = days.where(column.owner == query.owner)
    found = await connection.execute(days.group_by("day").order_by("day"))
    return Shares(days=[DayShares(**row) for row in found.mappings()])


async def count(connection: AsyncConnection) -> int:
    return (await connection.execute(select(func.count()).select_from(CASES))).scalar_one()


def _conditions(connection: AsyncConnection, query: Query) -> list[ColumnElement[bool]]:
    wanted = query.listing
    exact = wanted.model_dump(include=_EXACT) | {"owner": query.owner}
    conditions = [CASES.c[name] == value for name, value in exact.items() if value is not None]
    for pair in wanted.metadata:
        having = CASE_METADATA.c.pair_sha256 == pair_sha256(pair)
        conditions.append(CASES.c.case_id.in_(select(CASE_METADATA.c.case_id).where(having)))
    if wanted.since:
        conditions.append(CASES.c.timestamp >= wanted.since)
    if wanted.until:
        conditions.append(CASES.c.timestamp <= wanted.until)
    if wanted.cursor:
        conditions.append(tuple_(CASES.c.timestamp, CASES.c.case_id) < position(wanted.cursor))
    return conditions + searching.all_of(connection, CASES.c.words, wanted.q)
