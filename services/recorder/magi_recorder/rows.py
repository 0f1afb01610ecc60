"""From the log's records and items to rows. Pure."""

import hashlib
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from magi_shared.contract.history import Listed, votes_in
from magi_shared.contract.items import Input, Item
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import CaseState, Claim, Outcome, Tombstone

Row = dict[str, Any]


def changes(records: Iterable[CaseState]) -> dict[str, Row | None]:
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


def pair_sha256(pair: str) -> bytes:
    """Of KEY=VALUE, which may be too long for an index."""
    return hashlib.sha256(pair.encode()).digest()


def metadata_rows(cases: Iterable[Row]) -> list[Row]:
    return [
        {"case_id": case["case_id"], "pair_sha256": pair_sha256(f"{key}={value}")}
        for case in cases
        for key, value in case["metadata"].items()
    ]


def in_utc(row: Mapping[Any, Any]) -> Row:
    """A row as it was written. SQLite keeps no zone."""
    return {
        name: value.replace(tzinfo=UTC) if isinstance(value, datetime) else value
        for name, value in row.items()
    }


def item_row(item: Item) -> Row:
    written = item.model_dump(include=set(item.draft.model_fields))
    said = [item.id, *_texts(written), item.content if isinstance(item, Input) else ""]
    return {
        **item.model_dump(include={"kind", "id", "owner", "status", "created"}),
        **{name: written.get(name) for name in ("about", "amount", "currency")},
        "body": item.model_dump_json().encode(),
        "words": b" ".join(words(" ".join(said))),
    }


def _texts(value: object) -> Iterable[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)


def _row(record: Claim | Outcome) -> Row:
    result = record.result if isinstance(record, Outcome) else record.result_so_far()
    return Listed.of(result).model_dump() | {
        "owner": record.owner,
        "parent_case_id": record.parent.case_id if record.parent else None,
        "words": b" ".join(words(" ".join(_said(result)))),
    }


def _said(result: Result) -> Iterable[str]:
    yield result.question
    if result.final:
        yield result.final.summary
    yield from (vote.reasoning for vote in votes_in(result))
    yield from (result.responses or {}).values()
    yield result.response or ""
