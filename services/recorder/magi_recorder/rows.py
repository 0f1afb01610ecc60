"""From the log's records to rows. Pure."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from magi_shared.contract.history import Listed, votes_in
from magi_shared.contract.records import Claim, Outcome, Record, Tombstone
from magi_shared.contract.result import Result

Row = dict[str, Any]


def changes(records: Iterable[Record]) -> dict[str, Row | None]:
    """Each case's row after these records, or None where it was deleted."""
    latest = {record.case_id: record for record in records}
    return {
        case_id: None if isinstance(record, Tombstone) else _row(record)
        for case_id, record in latest.items()
    }


def words(text: str) -> list[bytes]:
    """Each word once, with letter case and width folded here, since databases differ on that."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return [word.encode() for word in dict.fromkeys(folded.split())]


def _row(record: Claim | Outcome) -> Row:
    result = record.result if isinstance(record, Outcome) else record.so_far()
    searched = b" ".join(words(" ".join(_said(result))))
    return Listed.of(result).model_dump() | {"owner": record.owner, "words": searched}


def _said(result: Result) -> Iterable[str]:
    yield result.question
    if result.final:
        yield result.final.summary
    yield from (vote.reasoning for vote in votes_in(result))
    yield from (result.responses or {}).values()
    yield result.response or ""
