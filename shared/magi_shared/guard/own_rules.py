"""Which of a user's own rules apply to a command, or to a path."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from magi_shared.guard.project import Touch, names_of, real
from magi_shared.guard.rule_files import Rule


class OwnRules:
    def __init__(self, rules: Sequence[Rule], root: Path) -> None:
        self._root = root
        self._allowing = [rule for rule in rules if rule.permission == "allow"]
        self.stopping = [rule for rule in rules if rule.permission != "allow"]

    def allowing_command(self, words: list[str]) -> Rule | None:
        return next(
            (r for r in self._allowing if r.kind == "command" and r.is_command(words)), None
        )

    def stopping_command(self, words: list[str], *, may_wrap: bool) -> list[Rule]:
        """A wrapper, as `sudo` is, may have the command at any of its words."""
        return [
            r for r in self.stopping if r.kind == "command" and r.is_in(words, anywhere=may_wrap)
        ]

    def allows_path(self, touch: Touch, folder: Path) -> bool:
        """To be allowed to write is to be allowed to read."""
        kinds, needed = (("write",), 2) if touch.access == "write" else (("read", "write"), 1)
        return any(
            all(rule.covers(name, self._root) for name in names_of(folder / touch.path)[:needed])
            for rule in self._allowing
            if rule.kind in kinds
        )

    def stopping_path(self, touch: Touch, folder: Path) -> list[Rule]:
        """To be kept from reading is to be kept from writing, or `mv` would get round it."""
        kinds = ("read", "write") if touch.access == "write" else ("read",)
        return [
            rule
            for rule in self.stopping
            if rule.kind in kinds
            and any(rule.covers(name, self._root) for name in names_of(folder / touch.path))
        ]

    def stopping_search(self, touch: Touch, folder: Path) -> Iterator[Rule]:
        """Those that may keep some file in a folder from being read."""
        for rule in self.stopping if touch.access == "read" else ():
            path = real(folder / touch.path)
            if rule.kind == "read" and path.is_dir() and rule.may_cover_part_of(path, self._root):
                yield rule

    def stopping_mention(self, words: Sequence[str], folder: Path) -> Iterator[Rule]:
        """A command that is not understood may or may not write what it names, so that is asked."""
        for path in possible_paths(words) if self.stopping else ():
            for rule in self.stopping_path(Touch("write", path), folder):
                yield rule._replace(permission="ask") if rule.kind == "write" else rule


def possible_paths(words: Sequence[str]) -> Iterator[str]:
    """Each word itself, and the value in `--out=x`, `-ox` or `@x`. Long prose is no path."""
    for word in words:
        for path in dict.fromkeys([word, re.sub(r"^(?:[\w-]+=@?|-\w|@)", "", word)]):
            if path and max(map(len, path.split("/"))) < 200:
                yield path
