"""Which paths a routine command touches. For any other command, this raises."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from magi_shared.guard.arguments import Arguments, Entry, read_arguments
from magi_shared.guard.findings import NotRoutine
from magi_shared.guard.project import WHOLE_PROJECT, Access, Touch
from magi_shared.guard.routine import routine
from magi_shared.guard.sed import files_read_by

_ACCESSES: tuple[Access, ...] = ("list", "read", "write")


def name_of(words: Sequence[str]) -> str | None:
    """Such as `ls` or `git stash list`."""
    for length in (3, 2, 1):
        name = " ".join(words[:length])
        if name in routine()["programs"] and name.split() == list(words[:length]):
            return name
    return None


def entry_of(name: str) -> Entry:
    entry: Entry = routine()["programs"][name]
    return entry_of(entry["like"]) if "like" in entry else entry


def touches_of(name: str, words: Sequence[str]) -> list[Touch]:
    """`words` are those after the program's name."""
    entry = entry_of(name)
    if name == "find":
        return _find(entry, words)
    given = read_arguments(name, entry, words)
    by_flags = [Touch(way, path) for way in _ACCESSES for path in given.values(entry.get(way, ""))]
    return [*by_flags, *_READERS.get(entry.get("reader", ""), _by_place)(name, entry, given)]


def _by_place(name: str, entry: Entry, given: Arguments) -> Iterator[Touch]:
    kinds = entry.get("operands", [])
    for place, operand in enumerate(given.operands):
        kind = kinds[place] if place < len(kinds) else entry.get("rest")
        if kind in _ACCESSES:
            yield Touch(kind, operand, file_only=entry.get("files_only", False))
        elif kind != "text" and not (kind and re.fullmatch(kind, operand)):
            raise NotRoutine(f"the rules do not know {name} with {operand[:40]}")
    if not given.operands and entry.get("rest") == "list":
        yield Touch("list", ".")


def _search(name: str, entry: Entry, given: Arguments) -> Iterator[Touch]:
    patterns, paths = given.values("-e --regexp"), given.operands
    if not patterns and not given.has("--files"):
        patterns, paths = paths[:1], paths[1:]
    is_recursive = "recursive" not in entry or given.has(entry["recursive"])
    access: Access = "list" if given.has(entry["names_only"]) else "read"
    if is_recursive or not paths:
        refuse_hunting(patterns)
    if name == "git grep":
        yield from _revisions(name, entry, Arguments([], paths))
    only = () if given.has(entry.get("widens", "")) else given.values(entry.get("only", ""))
    skips_hidden = "hidden" in entry and not given.has(entry["hidden"])
    yield from search(access, paths or ["."] * is_recursive, only, skips_hidden=skips_hidden)


def refuse_hunting(patterns: Sequence[str]) -> None:
    """A secret may be written in any file, so a wide search for one is not routine."""
    if re.search(routine()["names"]["secret_words"], " ".join(patterns), re.IGNORECASE):
        raise NotRoutine("it searches for secrets")


def search(
    access: Access, paths: Sequence[str], only: Sequence[str], *, skips_hidden: bool = False
) -> list[Touch]:
    """`only` narrows the search where each of its patterns is a plain one, such as `*.py`."""
    is_plain = all(re.fullmatch(r"[\w.*-]+", pattern) for pattern in only)
    found = [Touch(access, path, tuple(only) * is_plain, skips_hidden) for path in paths]
    return found + [Touch("list", pattern) for pattern in only]


def _sed(name: str, entry: Entry, given: Arguments) -> Iterator[Touch]:
    suffixes, operands = given.values("-i= --in-place --in-place="), given.operands
    if not all(re.fullmatch(r"(\.\w+)?", suffix) for suffix in suffixes):
        raise NotRoutine("the rules do not follow this sed -i")
    if suffixes and operands[:1] == [""]:
        operands = operands[1:]  # macOS spells it `-i ''`.
    if not (scripts := given.values("-e --expression")):
        scripts, operands = operands[:1], operands[1:]
    yield from (Touch("read", path) for script in scripts for path in files_read_by(script))
    for path in operands:
        yield Touch("read", path)
        yield from (Touch("write", path + suffix) for suffix in {"", *suffixes} if suffixes)


def _copy(name: str, entry: Entry, given: Arguments) -> Iterator[Touch]:
    if len(given.operands) < 2:
        raise NotRoutine(f"{name} has no target")
    *sources, target = given.operands
    for source in sources:
        yield Touch(entry["sources"], source, file_only=True)
        yield Touch("write", target)
        yield Touch("write", posixpath.join(target, posixpath.basename(source)))


def _revisions(name: str, entry: Entry, given: Arguments) -> Iterator[Touch]:
    """Each operand is a revision, a path, or both, as in `HEAD:setup.py`."""
    for operand in given.operands or ["."]:
        if operand.startswith(":"):
            raise NotRoutine(f"the rules do not follow {operand[:40]}")
        yield from (Touch("list", path) for path in {operand, *operand.split(":")})


def _stage(name: str, entry: Entry, given: Arguments) -> Iterator[Touch]:
    """Staging discards nothing. It counts as a write, and what it takes in must hold no secret."""
    yield from _revisions(name, entry, given)
    yield Touch("write", ".")
    for path in given.operands:
        if not re.fullmatch(r"[^*?[\\]+", path):
            raise NotRoutine(f"the rules do not follow {path[:40]}")
    yield from (Touch("read", path) for path in given.operands or [WHOLE_PROJECT])


def _find(entry: Entry, words: Sequence[str]) -> list[Touch]:
    flags, with_value = entry["flags"].split(), entry["text"].split()
    start = next((i for i, word in enumerate(words) if word.startswith(("-", "(", "!"))), None)
    paths, rest = list(words[:start]) or ["."], iter(words[start:] if start is not None else ())
    for word in rest:
        if word in flags:
            continue
        if word not in with_value or (value := next(rest, None)) is None:
            raise NotRoutine(f"the rules do not know find {word[:40]}")
        if word in ("-name", "-iname"):
            paths.append(value)  # So that looking for keys is not routine.
    return [Touch("list", path) for path in paths]


_READERS: dict[str, Callable[[str, Entry, Arguments], Iterator[Touch]]] = {
    "search": _search,
    "sed": _sed,
    "copy": _copy,
    "revisions": _revisions,
    "stage": _stage,
}
