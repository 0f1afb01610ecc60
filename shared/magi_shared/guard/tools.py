"""What an agent's own tools do, in the terms that the rules judge: a script, or paths."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from magi_shared.guard.findings import NotRoutine
from magi_shared.guard.programs import refuse_hunting, search
from magi_shared.guard.project import Touch
from magi_shared.guard.routine import routine
from magi_shared.guard.shell import parse

_ROLES = ("command", "folder", "path", "only", "pattern", "mode", "patch")
_PATCH_HEADER = re.compile(r"\*\*\* (.*)")


class ToolCall(NamedTuple):
    tool: str
    arguments: Mapping[str, Any]
    folder: Path
    """Where the agent is."""

    @property
    def is_known(self) -> bool:
        return self.tool in routine()["tools"]

    @property
    def command(self) -> str | None:
        return self._argument("command")

    @property
    def start(self) -> Path:
        """Where its command starts."""
        return self.folder / (self._argument("folder") or "")

    def essence(self) -> dict[str, Any]:
        """Its arguments, without the agent's own account of a shell command."""
        left_out = "description" if self.command is not None else None
        return {name: value for name, value in self.arguments.items() if name != left_out}

    def parts(self) -> list[list[str]]:
        """The words of each command in it, or else the path that it names."""
        if self.command is None:
            return [[path]] if (path := self._argument("path")) else []
        return [
            [*command.texts, *(each.target.text for each in command.redirects)]
            for command in parse(self.command).commands
        ]

    def strange_arguments(self) -> list[str]:
        """Those that may change what it does, such as one that turns a sandbox off."""
        entry = routine()["tools"][self.tool]
        known = {*entry.get("others", "").split(), *filter(None, map(entry.get, _ROLES))}
        is_set = {name for name, value in self.arguments.items() if value not in (None, False)}
        return sorted(is_set - known) + [
            name
            for name in filter(is_set.__contains__, map(entry.get, _ROLES))
            if not isinstance(self.arguments[name], str)
        ]

    def touches(self) -> list[Touch]:
        """Of a tool that is not a shell."""
        entry = routine()["tools"][self.tool]
        if (patch := self._argument("patch")) is not None:
            return [Touch("write", path, file_only=True) for path in _patched(patch)]
        path = self._argument("path") or ("." if "only" in entry else "")
        if not path or path != path.strip() or path.startswith(("~", "@")):
            raise NotRoutine(f"the rules do not follow what {self.tool} is given")
        # An agent may take `link/..` out of a path before the system sees it.
        paths = list(dict.fromkeys([path, posixpath.normpath(path)]))
        refuse_hunting([self._argument("pattern") or ""])
        names_only = "mode" in entry and self._argument("mode") in (None, "files_with_matches")
        only = self._argument("only")
        return search("list" if names_only else entry["access"], paths, [only] if only else [])

    def _argument(self, role: str) -> str | None:
        value = self.arguments.get(routine()["tools"].get(self.tool, {}).get(role))
        return value if isinstance(value, str) else None


def _patched(patch: str) -> list[str]:
    """The files that a patch of Codex's adds, changes, moves or deletes."""
    paths = []
    for header in map(str.strip, _PATCH_HEADER.findall(patch)):
        if named := re.fullmatch(r"(?:(?:Add|Update|Delete) File|Move to): ([^\s~].*)", header):
            paths += [named[1], posixpath.normpath(named[1])]
        elif header not in ("Begin Patch", "End Patch", "End of File"):
            raise NotRoutine("the rules do not follow this patch")
    if not paths:
        raise NotRoutine("the patch names no file")
    return paths
