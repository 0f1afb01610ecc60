"""Reading the list of cases."""

import json

from sqlalchemy import ColumnElement, Text, case, cast, exists, func, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from magi_recorder import searching
from magi_recorder.activity_projection import WAITS_FOR
from magi_recorder.rows import in_utc, pair_sha256
from magi_recorder.tables import CASE_METADATA, CASES, HANDOFFS
from magi_shared.contract.history import Listed, Page, Query, position
from magi_shared.contract.queries import Asked, CaseIds, RulingSearch
from magi_shared.contract.trust import DayShares, Shares, SharesQuery

_EXACT = {"verdict", "mode", "split", "conversation_id", "council"}
_OPEN = ("running", "waiting")

# A case's row does not change when a seat stops for a person, but its handoff's does.
_A_SEAT_WAITS = exists().where(
    HANDOFFS.c.case_id == CASES.c.case_id,
    HANDOFFS.c.stage == "blocked",
    cast(HANDOFFS.c.result, Text) != json.dumps(WAITS_FOR["case"]),
)
_STATUS = case(((CASES.c.status == "running") & _A_SEAT_WAITS, "waiting"), else_=CASES.c.status)


async def page(connection: AsyncConnection, query: Query) -> Page:
    limit = query.listing.limit
    stored = (CASES.c[name] for name in Listed.model_fields if name != "status")
    found = await connection.execute(
        select(*stored, _STATUS.label("status"))
        .where(*_conditions(connection, query))
        .order_by(CASES.c.timestamp.desc(), CASES.c.case_id.desc())
        .limit(limit + 1)
    )
    # A recorder of an earlier release, still running, writes rows without the newer columns.
    cases = [Listed(**in_utc(r) | {"metadata": r["metadata"] or {}}) for r in found.mappings()]
    more = len(cases) > limit
    return Page(cases=cases[:limit], next_cursor=cases[limit - 1].cursor() if more else None)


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
        func.count().filter(column.decided_by == who).label(who)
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
    if wanted.status in _OPEN:
        conditions += [CASES.c.status.in_(_OPEN), _STATUS.in_([wanted.status])]
    elif wanted.status:
        conditions.append(CASES.c.status == wanted.status)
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
