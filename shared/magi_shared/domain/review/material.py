"""A change as a seat reads it: in parts, each with the code before and after.

A small model takes a removed line of a unified diff for an added one, so it is never shown one.
"""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from magi_shared.contract.change import Change, FileChange, Line
from magi_shared.contract.findings import Finding
from magi_shared.domain.review.placing import lines_of

_AROUND_A_REMOVAL, _AROUND_A_FINDING = 2, 20


class Part(NamedTuple):
    paths: list[str]
    text: str


def parts_of(change: Change, size: int) -> list[Part]:
    """Of about `size` characters at most. A file is split only if it fits no part whole."""
    parts: list[list[tuple[str, str]]] = []
    room = 0
    for file in change.files:
        for piece in _pieces(file, size) if file.status != "unchanged" else ():
            if len(piece) > room:
                parts.append([])
                room = size
            parts[-1].append((file.path, piece))
            room -= len(piece)
    return [
        Part(list(dict.fromkeys(path for path, _ in part)), "\n\n".join(text for _, text in part))
        for part in parts
    ]


def background(change: Change, size: int) -> str:
    """What the author and the project say. It goes with every part, so it is kept short."""
    sections = {
        "The project's guidelines": (change.guidelines, size // 5),
        "The author's description": (change.description, size // 10),
        "The commit messages": ("\n\n".join(change.messages), size // 10),
    }
    return "\n\n".join(
        f"{title}:\n{text[:most].strip()}{' [cut short]' * (len(text) > most)}"
        for title, (text, most) in sections.items()
        if text.strip()
    )


def put_to_check(findings: Sequence[Finding], change: Change) -> str:
    """The code around each finding, and then the findings, numbered and with no seat's name."""
    shown = []
    for file in change.files:
        if spans := [(f.line, f.end_line) for f in findings if f.path == file.path]:
            near = [
                line
                for line in lines_of(file)
                if any(a - _AROUND_A_FINDING <= line.new <= b + _AROUND_A_FINDING for a, b in spans)
            ]
            shown.append(f"{_title(file)}\n{_before_and_after(near[: 200 * len(spans)])}")
    for number, each in enumerate(findings, 1):
        about = "removed code" if each.old_line else f"line {each.line}"
        where = f"{_quoted(each.path)}, {about}: {_quoted(each.quote.strip())}"
        shown.append(f"Claim {number}, about {where}\n{each.title}\n{each.detail}")
    return "\n\n".join(shown)


def _pieces(file: FileChange, size: int) -> Iterator[str]:
    piece = title = _title(file)
    for hunk in file.hunks:
        inside = f"Inside `{hunk.heading}`\n" if hunk.heading else ""
        for lines in _cut(list(hunk.numbered()), size // 2):
            text = f"\n{inside}{_before_and_after(lines)}"
            if piece != title and len(piece) + len(text) > size:
                yield piece
                piece = title
            piece += text
    yield piece


def _cut(lines: list[Line], size: int) -> Iterator[list[Line]]:
    start = used = 0
    for index, line in enumerate(lines):
        used += len(line.text) + 10
        if used > size and index > start:
            yield lines[start:index]
            start, used = index, len(line.text) + 10
    yield lines[start:]


def _title(file: FileChange) -> str:
    renamed = f"renamed from {_quoted(file.old_path)}" if file.old_path else ""
    return (
        f"File {_quoted(file.path)} ({', '.join(filter(None, [file.status, renamed, file.note]))})"
    )


def _before_and_after(lines: Sequence[Line]) -> str:
    reach = range(-_AROUND_A_REMOVAL, _AROUND_A_REMOVAL + 1)
    near = {line.old + step for line in lines if line.sign == "-" for step in reach}
    before = [line for line in lines if line.sign != "+" and line.old in near]
    sides = {
        "Before the change:": _listing([(line.old, line) for line in before]),
        "After the change:": _listing([(line.new, line) for line in lines if line.sign != "-"]),
    }
    return "\n".join(f"{title}\n{text}" for title, text in sides.items() if text)


def _listing(numbered: Sequence[tuple[int, Line]]) -> str:
    rows = []
    for index, (number, line) in enumerate(numbered):
        if index and number > numbered[index - 1][0] + 1:
            rows.append("...")
        rows.append(f"{number}{line.sign}|{line.text}")
    return "\n".join(rows)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
