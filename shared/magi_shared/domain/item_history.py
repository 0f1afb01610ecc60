"""What an item's versions say of who wrote what, and of what may be taken back. Pure."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any

from magi_shared.contract.drafts import MOST_LINES
from magi_shared.contract.items import Input, Item, Todo


def keeping_edits(
    versions: Sequence[Item], agent: str, written: Mapping[str, Any]
) -> dict[str, Any]:
    """An agent's rewriting of an item, less all that would undo what somebody else wrote in it."""
    edits = [(old, new) for old, new in pairwise(versions) if new.by != agent]
    kept = dict(written)
    for name, value in written.items():
        changes = [(getattr(old, name), getattr(new, name)) for old, new in edits]
        if any(old != new for old, new in changes):
            current = getattr(versions[-1], name)
            kept[name] = _merged(value, current, changes) if isinstance(value, list) else current
    return kept


def _merged(
    lines: list[str], current: list[str], changes: Sequence[tuple[list[str], list[str]]]
) -> list[str]:
    """The lines that were added stay in, and those that were struck stay out."""
    touched = {line for old, new in changes for line in set(old) ^ set(new)}
    theirs = [line for line in current if line in touched and line not in lines]
    merged = [line for line in lines if line in current or line not in touched] + theirs
    return merged if len(merged) <= MOST_LINES else current


def misrouted(versions: Sequence[Input]) -> set[str]:
    """The cases that took an input for something other than it is now."""
    handed = (each for each in versions if each.status in ("dispatched", "confirmed"))
    return {e.handed_as for e in handed if e.handed_as and e.intent != versions[-1].intent}


def withdrawn(written: Sequence[Item], cases: Collection[str]) -> list[Item]:
    """What those cases made, less what has been changed or built on since.

    `written` is every version of the owner's items since the first of the cases, oldest first.
    """
    latest: dict[str, Item] = {}
    changed = set()
    for item in written:
        # Only making it again gives it another `made`.
        if item.id in latest and latest[item.id].made == item.made:
            changed.add(item.id)
        latest[item.id] = item
    made = {id for id, item in latest.items() if item.made and item.made.attempt in cases}
    going = made - changed
    while needed := going & {_about(item) for id, item in latest.items() if id not in going}:
        going -= needed
    reviews = (item for item in latest.values() if isinstance(item, Todo) and item.review)
    going -= {todo.id for todo in reviews if todo.about in latest and todo.about not in going}
    return [latest[id] for id in going]


def _about(item: Item) -> str | None:
    return getattr(item, "about", None)
