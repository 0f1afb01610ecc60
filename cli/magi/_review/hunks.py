"""From a file's edits to hunks that show the function around each. Pure."""

import re
from collections.abc import Sequence

from magi._review.git import Edit
from magi_shared.contract.change import Hunk

_CONTEXT = 3
_REACH = 20
"""A function is shown whole as far as this from an edit. Models find less as context grows."""
_DEFINITION = re.compile(
    r"\s*(?:[\w()]+ )*?(?:def|fn|fun|func|function|sub|class|impl|interface|struct)\b"
    r"|\s*(?!(?:if|else|for|foreach|while|switch|catch|return|with|try)\b)\w.*\(.*\{\s*$"
)


def hunks_of(old: Sequence[str], new: Sequence[str], edits: Sequence[Edit]) -> list[Hunk]:
    groups: list[tuple[range, str, list[Edit]]] = []
    for edit in edits:
        first = new[edit.new.start] if edit.new else old[edit.old.start]
        shown, heading = _surroundings(new, edit.new, _indent(first) if first.strip() else None)
        grouped = [edit]
        while groups and shown.start <= groups[-1][0].stop:
            before, heading, grouped_before = groups.pop()
            shown = range(min(before.start, shown.start), max(before.stop, shown.stop))
            grouped_before += grouped
            grouped = grouped_before
        groups.append((shown, heading, grouped))
    return [_hunk(old, new, *group) for group in groups]


def _hunk(
    old: Sequence[str], new: Sequence[str], shown: range, heading: str, edits: Sequence[Edit]
) -> Hunk:
    lines, at = [], shown.start
    for edit in edits:
        lines += [f" {text}" for text in new[at : edit.new.start]]
        lines += [f"-{old[index]}" for index in edit.old]
        lines += [f"+{new[index]}" for index in edit.new]
        at = edit.new.stop
    lines += [f" {text}" for text in new[at : shown.stop]]
    old_start = edits[0].old.start - (edits[0].new.start - shown.start)
    return Hunk(heading=heading, old_start=old_start + 1, new_start=shown.start + 1, lines=lines)


def _surroundings(lines: Sequence[str], edited: range, indent: int | None) -> tuple[range, str]:
    """The lines to show, and the function's first line if it is not among them."""
    start, stop = max(edited.start - _CONTEXT, 0), min(edited.stop + _CONTEXT, len(lines))
    if (top := _enclosing(lines, edited.start, indent)) is None:
        return range(start, stop), ""
    below = range(edited.stop, min(edited.stop + _REACH, len(lines)))
    ends = (n for n in below if lines[n].strip() and _indent(lines[n]) <= _indent(lines[top]))
    stop = max(stop, next(ends, stop))
    if edited.start - top <= _REACH:
        return range(min(start, top), stop), ""
    return range(start, stop), lines[top].strip()[:200]


def _enclosing(lines: Sequence[str], below: int, indent: int | None) -> int | None:
    """The nearest definition above that is indented less. This needs no parser for any language."""
    for index in range(below - 1, max(below - 500, -1), -1):
        if indent == 0:
            break
        line = lines[index]
        # A lone bracket, or one that closes a long signature, is no shallower than its function.
        if line.strip()[:1] not in "){" and (indent is None or _indent(line) < indent):
            if _DEFINITION.match(line[:200]) or lines[index + 1 : index + 2] == ["{"]:
                return index
            indent = _indent(line)
    return None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
