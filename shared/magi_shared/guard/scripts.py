"""The scripts that a command would run, so that a judge sees more than their names."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from magi_shared.guard.project import Names, Place, Project
from magi_shared.guard.routine import routine
from magi_shared.guard.shell import Command, parse
from magi_shared.guard.tools import ToolCall

MOST_SCRIPTS = 5
_MOST_BYTES = 1 << 20
_WRAPPERS = ("timeout", "time", "sudo", "env", "nohup", "nice", "exec", "xargs", "command")


class Script(NamedTuple):
    text: str
    """Or why it is not shown."""
    sha256: str | None = None
    """None if it was not read whole, and so may differ next time unseen."""


def scripts_run_by(call: ToolCall, place: Place) -> dict[str, Script]:
    """By the name that the command gives each. What those import or call is not followed."""
    commands, project = parse(call.command or "").commands, Project(place)
    found: dict[str, Script] = {}
    for before, command in zip([None, *commands], commands, strict=False):
        for name, is_needed in _named_by(command, before):
            paths = [call.start / folder / _from_home(name, project) for folder in command.folders]
            files = [path for path in paths if _is_file(path)]
            for path in files:
                shown = name if len(files) == 1 else str(path)
                has_room = len(found) < MOST_SCRIPTS
                found[shown] = _read(path, project) if has_room else Script("(too many to show)")
            if is_needed and not files:
                found[name] = Script("(there is no such file yet)")
            if len(found) > MOST_SCRIPTS:
                return found
    return found


def _named_by(command: Command, before: Command | None) -> Iterator[tuple[str, bool]]:
    """Each name that may be a script, and whether it surely is one."""
    words, interpreters = command.texts, Names(routine()["names"]["interpreters"])
    for place, word in enumerate(words):
        program = word.rpartition("/")[2]
        # Any word may be the program, since `uv run`, `sudo` or `timeout 60` may come before it.
        if program in interpreters and (word != "." or not place):
            yield from _given_to_interpreter(command, words[place + 1 :], before)
            return
        if recipes := routine()["recipes"].get(program):
            yield from ((name, False) for name in recipes.split())
        if (not place and "/" in word) or (word.startswith("./") and words[0] in _WRAPPERS):
            yield word, not word.startswith("/")


def _given_to_interpreter(
    command: Command, words: list[str], before: Command | None
) -> Iterator[tuple[str, bool]]:
    operands = [word for word in words if not word.startswith("-")]
    if words[:1] == ["-m"] and operands:
        module = operands[0].replace(".", "/")
        yield from ((f"{module}.py", False), (f"{module}/__main__.py", False))
    elif operands and not {"-c", "-e"} & set(words[:1]):
        files = [word for word in operands if "." in word or "/" in word] or operands
        yield files[0], files[0] == words[0] and "." in files[0]
    yield from ((each.target.text, True) for each in command.redirects if each.access == "read")
    if not operands and before and before.texts[:1] == ["cat"]:
        yield from ((name, False) for name in before.texts[1:])


def _from_home(name: str, project: Project) -> Path:
    return project.home / name[2:] if name.startswith("~/") else Path(name)


def _is_file(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return path.is_file()
    return False


def _read(path: Path, project: Project) -> Script:
    if project.holds_secrets(path):
        return Script("(not shown, since it may hold secrets)")
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        return Script(f"(it cannot be read: {error.strerror})")
    sha256 = hashlib.sha256(data).hexdigest() if len(data) <= _MOST_BYTES else None
    if b"\0" in data:
        return Script("(a compiled program)", sha256)
    if path.name == "package.json":
        with suppress(ValueError, TypeError, KeyError):
            return Script(json.dumps({"scripts": json.loads(data)["scripts"]}), sha256)
    return Script(data.decode(errors="replace"), sha256)
