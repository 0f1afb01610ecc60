"""A program's arguments, read by its entry in `routine.toml`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from magi_shared.guard.findings import NotRoutine

Entry = dict[str, Any]

_WITH_VALUE = ("number", "text", "read", "write")


class Arguments(NamedTuple):
    flags: list[tuple[str, str]]
    """Each with its value, which may be empty."""
    operands: list[str]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        return [value for flag, value in self.flags if flag in names.split()]


def read_arguments(program: str, entry: Entry, words: Sequence[str]) -> Arguments:
    """Raises at a flag that the entry does not list. An abbreviation is such a flag."""
    kinds = {flag: kind for kind in ("flags", *_WITH_VALUE) for flag in entry.get(kind, "").split()}
    read, rest = Arguments([], []), iter(words)
    for word in rest:
        if word == "--":
            read.operands.extend(rest)
        elif word == "-" or not word.startswith("-"):
            read.operands.append(word)
        elif not ("-NUMBER" in kinds and word[1:].isdecimal()):
            flags = _long if word.startswith("--") else _short
            for flag, value in flags(word, kinds, rest):
                if value is None or (kinds[flag] == "number" and not _is_number(value)):
                    raise NotRoutine(f"the rules do not know {program} {word[:40]}")
                read.flags.append((flag, value))
    return read


def _long(
    word: str, kinds: dict[str, str], rest: Iterator[str]
) -> Iterator[tuple[str, str | None]]:
    """The value is None where the flag is not known in this form."""
    flag, equals, value = word.partition("=")
    if kinds.get(flag) in _WITH_VALUE:
        yield flag, value if equals else next(rest, None)
    else:
        yield flag + equals, value if flag + equals in kinds else None


def _short(
    word: str, kinds: dict[str, str], rest: Iterator[str]
) -> Iterator[tuple[str, str | None]]:
    for place, letter in enumerate(word[1:], 2):
        flag, attached = f"-{letter}", word[place:]
        if kinds.get(flag) in _WITH_VALUE:
            yield flag, attached or next(rest, None)
            return
        if f"{flag}=" in kinds:
            yield f"{flag}=", attached
            return
        yield flag, "" if flag in kinds else None


def _is_number(value: str) -> bool:
    return re.fullmatch(r"[+-]?\d+[kKMG]?", value) is not None
