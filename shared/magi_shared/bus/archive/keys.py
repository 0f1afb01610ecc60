"""Under which key the archive keeps a subject, and how a key's entries are put together. Pure.

| Key | What it has |
| `<id>` | A case's state and events, or its tombstone |
| `work/<id>` | Its checkpoints and files |
| `work/attachment=<id>` | An attachment, and which cases hold it |
| `turns/<owner>.<id>` | The order of a conversation |
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from magi_shared.bus import subjects
from magi_shared.bus.log import Entry
from magi_shared.contract.request import is_id

_ATTACHMENT = "attachment="


def key_of(subject: str) -> str | None:
    """None for what is never moved, and for a pattern that spans several keys."""
    match subject.split(".")[1:]:
        case ["case" | "record", id, *_] if is_id(id):
            return id
        case ["work", _, "label" | "precedent" | "dropping"]:
            return None
        case ["work", id, *_] if is_id(id.removeprefix(_ATTACHMENT)):
            return f"work/{id}"
        case ["conversation", owner, id, "turn", _]:
            return f"turns/{owner}.{id}"
    return None


def case_of(key: str) -> str | None:
    """None for what cases share."""
    id = key.removeprefix("work/")
    return id if is_id(id) else None


def spans_cases(pattern: str) -> bool:
    return pattern in (">", subjects.CASE_EVENTS, subjects.RECORDS) or pattern.startswith(
        (subjects.case("*", ""), "magi.record.*.")
    )


def matching(pattern: str, entries: Iterable[Entry]) -> list[Entry]:
    matches = _compiled(pattern).fullmatch
    return [entry for entry in entries if matches(entry.subject)]


def combined(key: str, archived: Iterable[Entry], moved: Iterable[Entry]) -> list[Entry]:
    """Oldest first. To move the same entries again changes nothing."""
    entries = sorted({entry.seq: entry for entry in (*archived, *moved)}.values(), key=seq_of)
    if key.startswith(f"work/{_ATTACHMENT}"):  # It may have been uploaded again.
        return sorted({entry.subject: entry for entry in entries}.values(), key=seq_of)
    deleted = subjects.state(key, "deleted")
    return [entry for entry in entries if entry.subject == deleted][:1] or entries


def has_ended(case_id: str, entries: Iterable[Entry]) -> bool:
    """A case that comes from a spool has closed before it has an outcome."""
    held = {entry.subject for entry in entries}
    decided = {subjects.state(case_id, "outcome"), subjects.case(case_id, "closed")}
    return decided <= held or subjects.state(case_id, "deleted") in held


def seq_of(entry: Entry) -> int:
    return entry.seq


@lru_cache(256)
def _compiled(pattern: str) -> re.Pattern[str]:
    wild = {"*": r"[^.]+", ">": r".+"}
    return re.compile(r"\.".join(wild.get(part, re.escape(part)) for part in pattern.split(".")))
