"""Finding rows by their words. Bytes are compared, so no character is special."""

import math
import re
from typing import Any

from sqlalchemy import ColumnElement, Select, case, false, func
from sqlalchemy.ext.asyncio import AsyncConnection

from magi_recorder.rows import words

_MOST_TERMS = 60
_STEM = 6
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# Japanese and Chinese have no spaces, so each pair of characters stands for a word.
_TERM = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W{_UNSPACED}]{{2,}})")


def all_of(
    connection: AsyncConnection, column: ColumnElement[bytes], text: str | None
) -> list[ColumnElement[bool]]:
    return [_holds(connection, column, word) for word in words(text or "")]


async def closest(
    connection: AsyncConnection, rows: Select[Any], column: ColumnElement[bytes], text: str
) -> Select[Any]:
    """Those of `rows` that share a word with `text`, best first. A rarer word counts for more."""
    hits = [case((_holds(connection, column, term), 1), else_=0) for term in terms(text)]
    counting = rows.with_only_columns(
        func.count(), *(func.count(func.nullif(hit, 0)) for hit in hits), maintain_column_froms=True
    )
    total, *counts = (await connection.execute(counting)).one()
    scores = [
        hit * round(100 * math.log((total + 1) / count) + 1)
        for hit, count in zip(hits, counts, strict=True)
        if count
    ]
    if not scores:
        return rows.where(false())
    score = sum(scores[1:], scores[0])
    return rows.where(score > 0).order_by(score.desc())


def terms(text: str) -> list[bytes]:
    """A long word is cut short, so that `exporting` finds `exports`."""
    folded = b" ".join(words(text)).decode()
    found = (pair or word[:_STEM] for pair, word in _TERM.findall(folded))
    return [term.encode() for term in dict.fromkeys(found)][:_MOST_TERMS] or words(text)[:1]


def _holds(
    connection: AsyncConnection, column: ColumnElement[bytes], word: bytes
) -> ColumnElement[bool]:
    find = func.instr if connection.dialect.name == "sqlite" else func.pg_catalog.position
    return find(column, word) > 0
