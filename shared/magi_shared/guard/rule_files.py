"""A user's rules are a TOML file. This is its format."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from magi_shared.decoding import decode
from magi_shared.guard.findings import BadInput, Finding, Part, Permission
from magi_shared.guard.project import real

Level = Literal["read", "project"]

_KINDS = ("command", "tool", "read", "write")
_MOST_BYTES = 256 * 1024


class Rule(NamedTuple):
    permission: Permission
    kind: str
    pattern: str
    reason: str

    def finding(self, part: Part) -> Finding:
        said = f'your rule for {self.kind} "{self.pattern}"'
        return Finding(self.permission, f"{self.reason} ({said})" if self.reason else said, part)

    def is_command(self, words: list[str]) -> bool:
        """Word for word. A last `*` stands for any further words, or none."""
        patterns = self.pattern.split()
        if patterns[-1] == "*":
            patterns, words = patterns[:-1], words[: len(patterns) - 1]
        return len(words) == len(patterns) and all(map(fnmatchcase, words, patterns))

    def is_in(self, words: list[str], *, anywhere: bool) -> bool:
        """Its words come in this order, whatever lies between them, as in `git -C app push`."""
        program, *patterns = [each for each in self.pattern.split() if each != "*"] or ["*"]
        for place, word in enumerate(words if anywhere else words[:1]):
            if fnmatchcase(word, program) or fnmatchcase(word.rpartition("/")[2], program):
                rest = iter(words[place + 1 :])
                return all(any(fnmatchcase(each, wanted) for each in rest) for wanted in patterns)
        return False

    def covers(self, path: Path, root: Path) -> bool:
        """A folder stands for all that is in it."""
        pattern = self._path(root).replace("[", "[[]")
        return any(fnmatchcase(str(each), pattern) for each in (path, *path.parents))

    def may_cover_part_of(self, folder: Path, root: Path) -> bool:
        fixed, wildcard, _ = self._path(root).replace("?", "*").partition("*")
        return fixed.startswith(f"{folder}/") or bool(wildcard and f"{folder}/".startswith(fixed))

    def _path(self, root: Path) -> str:
        named = self.pattern.replace("**/", "*").removesuffix("/**").removesuffix("/*")
        return str(real(root / Path(named).expanduser()))


class Rules(NamedTuple):
    level: Level
    own: tuple[Rule, ...] = ()
    file: Path | None = None


def load_rules(named: str, folder: Path = Path()) -> Rules:
    """`read`, `project`, or a file. A file is read only because it is named here."""
    if level := _level(named):
        return Rules(level)
    path = folder / Path(named).expanduser()
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise ValueError("it is over the limit of 256 KiB")
        return _rules(tomllib.loads(decode(data)), path)
    except OSError as error:
        raise BadInput(f"Rules are read, project or a file. {path}: {error.strerror}") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} must be TOML: {error}") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: {error}") from None


def _level(named: object) -> Level | None:
    return next((level for level in get_args(Level) if level == str(named).strip().lower()), None)


def _rules(written: dict[str, Any], path: Path) -> Rules:
    _refuse_others(written, ("version", "extends", *get_args(Permission)))
    if written.get("version", 1) != 1:
        raise ValueError("this release reads only version 1")
    if not (level := _level(written.get("extends", "read"))):
        raise ValueError("`extends` must be read or project")
    own = []
    for permission in get_args(Permission):
        entries = written.get(permission, [])
        if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
            raise ValueError(f"write [[{permission}]] above each rule")
        own += [_rule(permission, entry) for entry in entries]
    return Rules(level, tuple(own), path)


def _rule(permission: Permission, entry: dict[str, Any]) -> Rule:
    _refuse_others(entry, (*_KINDS, "reason"))
    kinds = [kind for kind in _KINDS if kind in entry]
    if len(kinds) != 1:
        raise ValueError(f"each [[{permission}]] needs just one of {', '.join(_KINDS)}")
    for key, value in entry.items():
        if not isinstance(value, str) or not value.strip():
            raise ValueError(f"`{key}` must be some text in quotes")
    return Rule(permission, kinds[0], entry[kinds[0]].strip(), entry.get("reason", ""))


def _refuse_others(written: dict[str, Any], known: tuple[str, ...]) -> None:
    """A misspelt `deny` would leave its rules out unseen."""
    if unknown := set(written) - set(known):
        raise ValueError(f"`{min(unknown)}` is not one of {', '.join(known)}")
