"""Paging, editing and searching a file's text. Pure."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from pydantic_core import SchemaError, SchemaValidator, core_schema

from magi_persona.runtime.endings import ToolError
from magi_shared.contract.files import FILE_TOO_LARGE, MAX_FILE_BYTES

PAGE_CHARS = 50_000
_MATCH_CHARS = 300

Matcher = Callable[[str], bool]


def text_of(data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return data.decode()
    raise ToolError("The file is not UTF-8 text. The user can save it as that, or attach it")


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
    if "\r\n" in text and text.count("\r\n") == text.count("\n"):
        # Pages show no carriage returns, so the model writes none.
        old, new = (each.replace("\r\n", "\n").replace("\n", "\r\n") for each in (old, new))
    if not (count := text.count(old)):
        raise ToolError("old_string is not in the file. Read it again, and copy the text exactly")
    if count > 1 and not everywhere:
        raise ToolError(f"old_string is there {count} times. Quote more, or set replace_all")
    if len(text) + count * (len(new) - len(old)) > MAX_FILE_BYTES:
        raise ToolError(FILE_TOO_LARGE)
    return text.replace(old, new)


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
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n") if text else []
