"""Reading the inbox's items."""

from itertools import accumulate

from sqlalchemy import func, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from magi_recorder import searching
from magi_recorder.tables import ITEMS
from magi_shared.contract.history import Form, cursor_at, position
from magi_shared.contract.items import KINDS, STORED
from magi_shared.contract.queries import Asked, Figures, ItemPage, ItemSearch, Pipeline

_PAGE_BYTES = 800_000
"""A page must fit one NATS message. Any one item does."""


async def page(connection: AsyncConnection, asked: Asked[ItemSearch]) -> ItemPage:
    wanted = asked.wanted
    exact = wanted.model_dump(include={"kind", "status", "about"}) | {"owner": asked.owner}
    rows = select(ITEMS.c.id, func.length(ITEMS.c.body)).where(
        *(ITEMS.c[name] == value for name, value in exact.items() if value is not None),
        *searching.all_of(connection, ITEMS.c.words, wanted.q),
    )
    if wanted.cursor:
        rows = rows.where(tuple_(ITEMS.c.created, ITEMS.c.id) < position(wanted.cursor))
    if wanted.like:
        rows = await searching.closest(connection, rows, ITEMS.c.words, wanted.like)
    rows = rows.order_by(ITEMS.c.created.desc(), ITEMS.c.id.desc()).limit(wanted.limit + 1)
    found = (await connection.execute(rows)).all()
    fitting = sum(size <= _PAGE_BYTES for size in accumulate(size for _, size in found))
    ids = [id for id, _ in found[: min(fitting, wanted.limit)]]
    bodies = await connection.execute(
        select(ITEMS.c.id, ITEMS.c.body).where(ITEMS.c.kind == wanted.kind, ITEMS.c.id.in_(ids))
    )
    by_id = {id: STORED.validate_json(body) for id, body in bodies}
    listed = ItemPage.model_validate(
        {"records": [by_id[id] for id in ids if id in by_id], "next_cursor": None}
    )
    if len(ids) == len(found) or wanted.like or not listed.records:
        return listed
    last = listed.records[-1]
    return listed.model_copy(update={"next_cursor": cursor_at(last.created, last.id)})


async def figures(connection: AsyncConnection, asked: Asked[Form]) -> Figures:
    grouped = (ITEMS.c.kind, ITEMS.c.status, ITEMS.c.currency)
    found = await connection.execute(
        select(*grouped, func.count(), func.sum(ITEMS.c.amount))
        .where(ITEMS.c.owner == asked.owner)
        .group_by(*grouped)
        .order_by(ITEMS.c.status, ITEMS.c.currency.nulls_last())
    )
    counts = {str(name): dict.fromkeys(kind.statuses(), 0) for name, kind in KINDS.items()}
    pipeline = []
    for kind, status, currency, count, amount in found:
        counts[kind][status] += count
        if kind == "lead":
            pipeline.append(Pipeline(status=status, currency=currency, leads=count, amount=amount))
    return Figures(counts=counts, pipeline=pipeline)
