"""Paging, editing and searching a file's text. Pure."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress

from pydantic_core import SchemaError, SchemaValidator, core_schema

from magi_persona.runtime.interruptions import ToolError
from magi_shared.contract.files import FILE_TOO_LARGE, MAX_FILE_BYTES
from magi_shared.decoding import Undecodable, decode

PAGE_CHARS = 50_000
_MATCH_CHARS = 300
_LINE_END = re.compile(r"\r\n|\r|\n")

Matcher = Callable[[str], bool]


def text_of(data: bytes) -> str:
    with suppress(Undecodable):
        if "\0" not in (text := decode(data)):
            return text
    raise ToolError("The file is not UTF-8 text. The user can save it as that, or attach it")


def editable(data: bytes) -> str:
    """With any byte order mark, since an edit must leave all else as it was."""
    text_of(data)
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise ToolError("The file is UTF-16, and only UTF-8 can be edited. Write it anew") from None


def appended(data: bytes, more: bytes) -> bytes:
    """UTF-8 at the end of a file in any other encoding would spoil it."""
    editable(data)
    return data + more


def page(text: str, offset: int, limit: int, column: int) -> str:
    """Numbered lines, and how to go on if there are more."""
    lines = _lines(text)
    if not lines:
        return "(empty)"
    if offset >= len(lines):
        raise ToolError(f"The file has only {len(lines)} lines")
    shown: list[str] = []
    room = PAGE_CHARS
    for index in range(offset, min(offset + limit, len(lines))):
        numbered = f"{index + 1}\t{lines[index][column:]}"
        if len(numbered) > room:
            if shown:
                break
            rest = f"[The line goes on: offset={index}, column={column + room}]"
            return f"{index + 1}\t{lines[index][column : column + room]}\n{rest}"
        shown.append(numbered)
        room, column = room - len(numbered) - 1, 0
    if (end := offset + len(shown)) < len(lines):
        shown.append(f"[{len(lines) - end} more lines: offset={end}]")
    return "\n".join(shown)


def replaced(text: str, old: str, new: str, everywhere: bool) -> str:
    """Pages show every line's end alike, so any in `old` matches any. Other lines keep theirs."""
    plain, old = _LINE_END.sub("\n", text), _LINE_END.sub("\n", old)
    if not (count := plain.count(old)):
        raise ToolError("old_string is not in the file. Read it again, and copy the text exactly")
    if count > 1 and not everywhere:
        raise ToolError(f"old_string is there {count} times. Quote more, or set replace_all")
    if len(text) + count * (len(new) - len(old)) > MAX_FILE_BYTES:
        raise ToolError(FILE_TOO_LARGE)
    if plain == text:
        return text.replace(old, new)
    places = [found.start() for found in re.finditer("\n", plain)]
    endings = _LINE_END.findall(text)
    pieces, at = [], 0
    for kept in plain.split(old):
        pieces.append(_with_endings(kept, endings, bisect_left(places, at)))
        at += len(kept)
        pieces.append(_with_endings(new, endings, bisect_left(places, at), old.count("\n")))
        at += len(old)
    return "".join(pieces[:-1])


def _with_endings(text: str, endings: list[str], first: int, most: int | None = None) -> str:
    """Its lines end as the file's do from line `first` on, or as the last of `most` such does."""
    *lines, rest = _LINE_END.split(text)
    last = min(first + max(most - 1, 0), len(endings) - 1) if most is not None else len(endings)
    return "".join(line + endings[min(n, last)] for n, line in enumerate(lines, first)) + rest


def matcher(pattern: str, ignore_case: bool) -> Matcher:
    """With pydantic's Rust engine, which takes linear time. One of `re` could stall every seat."""
    schema = core_schema.str_schema(pattern=f"(?mR{'i' * ignore_case}){pattern}")
    try:
        return SchemaValidator(schema).isinstance_python
    except SchemaError as error:
        raise ToolError(f"Bad pattern: {str(error).splitlines()[-1].strip()}") from None


def matches(text: str, found_in: Matcher) -> Iterator[tuple[int, str]]:
    if found_in(text.removeprefix("\ufeff")):
        for number, line in enumerate(_lines(text), 1):
            if found_in(line):
                yield number, line[:_MATCH_CHARS] + "…" * (len(line) > _MATCH_CHARS)


def _lines(text: str) -> list[str]:
    """As an editor numbers them: `splitlines` would also break at a form feed."""
    text = _LINE_END.sub("\n", text.removeprefix("\ufeff"))
    return text.removesuffix("\n").split("\n") if text else []
