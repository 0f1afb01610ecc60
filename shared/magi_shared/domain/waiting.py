"""What goes on the waiting list, in which order, and what a filter lets through. Pure."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, time
from typing import NamedTuple, Self, get_args

from magi_shared.contract.items import Input, Todo
from magi_shared.contract.pending import Pending, pending_id
from magi_shared.contract.request import Request, as_text
from magi_shared.contract.waiting import (
    CONTEXT_CHARS,
    QUESTION_CHARS,
    WaitingFilters,
    WaitingItem,
    WaitingKind,
    WaitingPage,
    shortened,
)
from magi_shared.domain.case_state import Claim, page_of

_SEARCHED_CHARS = 10_000


class Place(NamedTuple):
    """Where a thing stands in the list. It never changes, so a cursor skips and repeats nothing."""

    rank: int
    microseconds: int
    id: str

    @classmethod
    def of(cls, item: WaitingItem) -> Self:
        """What expires comes first, then what else holds up a case, then todos, then audits."""
        rank, when = 1, item.ts
        if item.expires:
            rank, when = 0, item.expires
        elif isinstance(item.record, Todo) and item.record.due:
            rank, when = 2, datetime.combine(item.record.due, time(tzinfo=UTC))
        elif item.kind in ("todo", "audit"):
            rank = 3 if item.kind == "todo" else 4
        return cls(rank, max(round(when.timestamp() * 1e6), 0), item.id)

    @classmethod
    def after(cls, cursor: str) -> Self:
        rank, microseconds, id = cursor.split(".")
        return cls(int(rank), int(microseconds), id)

    @property
    def cursor(self) -> str:
        return ".".join(map(str, self))


_START = Place(0, 0, "")


class Listed(NamedTuple):
    place: Place
    item: WaitingItem
    text: str
    """What a search looks in."""


def of_pending(pending: Pending, claim: Claim) -> Listed:
    request = claim.request or Request(question="…")
    context = as_text(request.context)
    sizes = ("question", request.question, QUESTION_CHARS), ("context", context, CONTEXT_CHARS)
    cut = [name for name, text, limit in sizes if len(text) > limit]
    about = {
        "mode": claim.mode,
        "question": shortened(request.question, QUESTION_CHARS),
        "context": shortened(context, CONTEXT_CHARS) if "context" in cut else request.context,
        "cut": cut,
        "metadata": request.metadata,
        "attachments": request.attachments,
        "council": claim.council.name if claim.mode == "judge" else None,
        "parent_case_id": claim.parent.case_id if claim.parent else None,
        "needed": pending.approvers.count if pending.approvers and _is_signed(pending) else 1,
    }
    arguments = json.dumps(pending.input or "", ensure_ascii=False)
    return _listed(dict(pending) | about, request.question, context, arguments)


def of_record(record: Input | Todo, public_url: str) -> Listed:
    kind: WaitingKind = "todo" if isinstance(record, Todo) else "route"
    said = record.content if isinstance(record, Input) else record.title
    case_id = record.id if isinstance(record, Input) else record.case_id or ""
    fields = {
        "id": record.id if kind == "todo" else pending_id(record.id, kind),
        "kind": kind,
        "case_id": case_id,
        "owner": record.owner,
        "summary": shortened(said, QUESTION_CHARS),
        "url": page_of(case_id, public_url) if case_id else f"{public_url.rstrip('/')}/#/inbox",
        "ts": record.created,
        "question": shortened(said, QUESTION_CHARS),
        "cut": ["question"] if len(said) > QUESTION_CHARS else [],
        "record": record,
    }
    if isinstance(record, Input):
        return _listed(fields | {"metadata": record.options.get("metadata", {})}, said)
    return _listed(fields | {"agent": record.asked_by}, record.detail or "")


def page(visible: Sequence[Listed], wanted: WaitingFilters, unfiltered: int) -> WaitingPage:
    passing = [each for each in visible if _passes(each, wanted)]
    counts = Counter(each.item.kind for each in passing)
    found = sorted(each for each in passing if not wanted.kind or each.item.kind in wanted.kind)
    places = [_START, *(each.place for each in found)]
    start = bisect_right(places, Place.after(wanted.cursor), lo=1) - 1 if wanted.cursor else 0
    end = start + wanted.limit
    return WaitingPage(
        items=[each.item for each in found[start:end]],
        before=start,
        total=len(found),
        counts={kind: counts[kind] for kind in get_args(WaitingKind)},
        unfiltered=unfiltered,
        next_cursor=places[end].cursor if start < end < len(found) else None,
        previous_cursor=places[max(start - wanted.limit, 0)].cursor if start else None,
    )


def _is_signed(pending: Pending) -> bool:
    """One person answers a question or an audit, whatever the count of `approvers`."""
    return pending.kind in ("approval", "split", "calibration")


def _listed(fields: dict[str, object], *texts: str) -> Listed:
    item = WaitingItem.model_validate(fields)
    names = filter(None, (item.id, item.case_id, item.owner, item.agent, item.council))
    searched = (*names, *_pairs(item), item.summary, *texts)
    text = "\n".join(each[:_SEARCHED_CHARS] for each in searched).casefold()
    return Listed(Place.of(item), item, text)


def _pairs(item: WaitingItem) -> list[str]:
    return [f"{key}={value}" for key, value in item.metadata.items()]


def _passes(listed: Listed, wanted: WaitingFilters) -> bool:
    item = listed.item
    return (
        wanted.case_id in (None, item.case_id)
        and wanted.council in (None, item.council)
        and wanted.agent in (None, item.agent)
        and (not wanted.owner or wanted.owner.casefold() == item.owner.casefold())
        and all(pair in _pairs(item) for pair in wanted.metadata)
        and all(word in listed.text for word in (wanted.q or "").casefold().split())
    )
