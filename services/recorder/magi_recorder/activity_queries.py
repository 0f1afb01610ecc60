"""Reading what the agents have done: handoffs, activity and spend."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, func, or_, select, true
from sqlalchemy.ext.asyncio import AsyncConnection

from magi_recorder.rows import Row, in_utc
from magi_recorder.tables import ACTIVITY, CASES, HANDOFFS, LEDGER
from magi_shared.contract import queries
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.contract.history import Form
from magi_shared.contract.ledger import Ledger, Spent
from magi_shared.contract.queries import Asked, HandoffRecord, LogFilters
from magi_shared.contract.result import Usage

_CURRENT_PER_AGENT = 5
_USUAL_DAYS = 30
_MOST_LEDGER_ROWS = 5000

_HANDOFFS = select(HANDOFFS, CASES.c.parent_case_id, CASES.c.question.label("payload")).join(
    CASES, CASES.c.case_id == HANDOFFS.c.case_id
)


async def handoffs(
    connection: AsyncConnection, asked: Asked[queries.HandoffFilters]
) -> queries.HandoffPage:
    wanted, rows = asked.wanted, _HANDOFFS.where(_owned(CASES.c.owner, asked.owner))
    if wanted.status:
        rows = rows.where(HANDOFFS.c.status == wanted.status)
    if wanted.agent:
        rows = rows.where(or_(*(HANDOFFS.c[c] == wanted.agent for c in ("from_agent", "to_agent"))))
    found, cursor = await _newest(connection, rows, HANDOFFS, wanted)
    return queries.HandoffPage.model_validate({"handoffs": found, "next_cursor": cursor})


async def activity(connection: AsyncConnection, asked: Asked[LogFilters]) -> queries.ActivityPage:
    """What belongs to no case, such as a pause, is for everyone to see."""
    rows = (
        select(ACTIVITY)
        .outerjoin(CASES, CASES.c.case_id == ACTIVITY.c.case_id)
        .where(ACTIVITY.c.case_id.is_(None) | _owned(CASES.c.owner, asked.owner))
    )
    if agent := asked.wanted.agent:
        rows = rows.where((ACTIVITY.c.agent == agent) | (ACTIVITY.c.sender == agent))
    found, cursor = await _newest(connection, rows, ACTIVITY, asked.wanted)
    return queries.ActivityPage.model_validate({"activity": found, "next_cursor": cursor})


async def loads(connection: AsyncConnection, asked: Asked[Form]) -> queries.Loads:
    is_open, grouped = HANDOFFS.c.status == "dispatching", (HANDOFFS.c.to_agent, HANDOFFS.c.stage)
    agents: dict[str, Row] = defaultdict(dict)
    for agent, stage, count in await connection.execute(
        _HANDOFFS.with_only_columns(*grouped, func.count()).where(is_open).group_by(*grouped)
    ):
        agents[agent][stage] = count
    for agent, load in agents.items():
        current = await connection.execute(
            _HANDOFFS.where(
                is_open, HANDOFFS.c.to_agent == agent, _owned(CASES.c.owner, asked.owner)
            )
            .order_by(HANDOFFS.c.stage != "working", HANDOFFS.c.seq)
            .limit(_CURRENT_PER_AGENT)
        )
        load["current"] = [HandoffRecord(**in_utc(row)) for row in current.mappings()]
    return queries.Loads.model_validate({"agents": agents})


async def ledger(connection: AsyncConnection, asked: Asked[queries.Period]) -> Ledger:
    until = (asked.wanted.until or now()).date()
    back = timedelta(days=min(_USUAL_DAYS, until.toordinal()) - 1)
    since = asked.wanted.since.date() if asked.wanted.since else until - back
    grouped = (LEDGER.c.day, LEDGER.c.agent, LEDGER.c.model)
    found = await connection.execute(
        select(
            *grouped,
            *(func.sum(LEDGER.c[name]).label(name) for name in Usage.model_fields),
            (func.count(LEDGER.c.cost_usd) == func.count()).label("priced"),
        )
        .outerjoin(CASES, CASES.c.case_id == LEDGER.c.case_id)
        .where(LEDGER.c.day.between(since, until))
        .where(_owned(func.coalesce(LEDGER.c.owner, CASES.c.owner), asked.owner))
        .group_by(*grouped)
        .order_by(*grouped)
        .limit(_MOST_LEDGER_ROWS + 1)
    )
    rows = [
        Spent(**{**row, "cost_usd": round(row["cost_usd"], 8) if row["priced"] else None})
        for row in found.mappings()
    ]
    if len(rows) > _MOST_LEDGER_ROWS:
        raise Refusal("too_large", f"That is over {_MOST_LEDGER_ROWS:,} rows. Take fewer days")
    return Ledger(rows=rows, total=sum(rows, Usage()))


def _owned(column: ColumnElement[str], owner: str | None) -> ColumnElement[bool]:
    return true() if owner is None else column == owner


async def _newest(
    connection: AsyncConnection, rows: Select[Any], table: Table, wanted: LogFilters
) -> tuple[list[Row], int | None]:
    if wanted.case_id:
        family = (
            select(CASES.c.case_id).where(CASES.c.case_id == wanted.case_id).cte(recursive=True)
        )
        family = family.union(
            select(CASES.c.case_id).join(family, CASES.c.parent_case_id == family.c.case_id)
        )
        rows = rows.where(table.c.case_id.in_(select(family)))
    if wanted.cursor is not None:
        rows = rows.where(table.c.seq < wanted.cursor)
    result = await connection.execute(rows.order_by(table.c.seq.desc()).limit(wanted.limit + 1))
    found = [in_utc(row) for row in result.mappings()]
    more = len(found) > wanted.limit
    return found[: wanted.limit], found[wanted.limit - 1]["seq"] if more else None
