"""The first step of the ladder: what the rules say of a tool call, and of each part of it."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from magi_shared.guard.findings import Finding, NotRoutine, Part
from magi_shared.guard.own_rules import OwnRules, possible_paths
from magi_shared.guard.programs import entry_of, name_of, touches_of
from magi_shared.guard.project import WHOLE_PROJECT, Place, Project, Touch, real
from magi_shared.guard.routine import routine
from magi_shared.guard.rule_files import Rule, Rules
from magi_shared.guard.shell import Command, parse
from magi_shared.guard.tools import ToolCall
from magi_shared.guard.words import Word

_MOST_COMMANDS = 200
_MOST_WORDS = 2000
_MOST_SHELLS = 3
_UNFOLLOWED = (NotRoutine, OSError, ValueError)


def apply_rules(rules: Rules, call: ToolCall, place: Place) -> list[Finding]:
    named = apply_tool_rules(rules, call.tool)
    if not call.is_known:
        return named or [Finding("pass", f"the rules do not know the tool {call.tool}")]
    own = (*place.protected, Path(__file__).parents[1], *filter(None, [rules.file]))
    return [*named, *_Check(rules, Project(place._replace(protected=own))).call(call)]


def apply_tool_rules(rules: Rules, tool: str) -> list[Finding]:
    """Those of the user's rules that name the tool itself."""
    return [r.finding(()) for r in rules.own if r.kind == "tool" and fnmatchcase(tool, r.pattern)]


class _Check:
    """Of one call. Every part gives a finding, so that a denial is seen beside what is unknown."""

    def __init__(self, rules: Rules, project: Project) -> None:
        self.level, self.project = rules.level, project
        self.own = OwnRules(rules.own, project.root)
        self.may_have_written = False

    def call(self, call: ToolCall) -> Iterator[Finding]:
        for name in call.strange_arguments():
            yield Finding("pass", f"the rules do not know this use of {name}")
        if call.command is not None:
            yield from self._script(call.command, call.start)
            return
        try:
            yield from self._touching(call.tool, call.touches(), call.folder, ())
        except _UNFOLLOWED as why:
            yield Finding("pass", str(why))

    def _script(self, text: str, start: Path, depth: int = 0) -> Iterator[Finding]:
        commands, doubts = parse(text)
        yield from (Finding("pass", doubt) for doubt in dict.fromkeys(doubts))
        words = sum(len(each.words) + len(each.redirects) for each in commands)
        if is_long := len(commands) > _MOST_COMMANDS or words > _MOST_WORDS:
            yield Finding("pass", "it is too long for the rules")
        for command in commands:
            yield from self._stopped(command, start, depth)
            for folder in () if is_long else command.folders:
                yield from self._command(command, start / folder)

    def _stopped(self, command: Command, start: Path, depth: int) -> Iterator[Finding]:
        """By the user's rules on commands, which reach into wrappers and `bash -c`."""
        words = command.texts
        may_wrap = name_of(words) in (None, "find")
        for rule in self.own.stopping_command(words, may_wrap=may_wrap):
            yield rule.finding(tuple(words))
        shells = routine()["names"]["shells"].split()
        has_shell = may_wrap and any(word.rpartition("/")[2] in shells for word in words)
        if self.own.stopping and has_shell and depth < _MOST_SHELLS:
            for word in filter(re.compile(r"\s").search, words):
                inner = self._script(word, start / command.folders[0], depth + 1)
                yield from (each for each in inner if each.outcome in ("ask", "deny"))

    def _command(self, command: Command, folder: Path) -> Iterator[Finding]:
        """Redirections are judged apart, so that a rule on their files holds for any program."""
        part = tuple(command.texts)
        for access, target in command.redirects:
            try:
                if not (touch := Touch(access, self._literal(target))).is_stream:
                    yield from self._touching("a redirection", [touch], folder, part)
            except _UNFOLLOWED as why:
                yield Finding("pass", str(why), part)
        try:
            yield from self._program(_without_wrappers(command.words), folder, part)
        except _UNFOLLOWED as why:
            yield Finding("pass", str(why), part)
            yield from (rule.finding(part) for rule in self.own.stopping_mention(part[1:], folder))

    def _program(self, words: Sequence[Word], folder: Path, part: Part) -> Iterator[Finding]:
        if not words:
            raise NotRoutine("it is a redirection with no command")
        if real(folder) != real(Path(os.path.normpath(folder))):
            raise NotRoutine("cd goes back through a link")
        self.project.check(Touch("list", str(folder)), folder)
        name = name_of([word.text for word in words])
        if name and entry_of(name).get("prints"):
            listed = (text for w in words if w.is_glob for text in self._expanded(w, folder))
            yield from self._touching(name, [Touch("list", text) for text in listed], folder, part)
            return
        texts = [text for word in words for text in self._expanded(word, folder)]
        try:
            if not name:
                raise NotRoutine(
                    f"the rules do not know {' '.join(texts[: 1 + (texts[0] == 'git')])}"
                )
            touches = self._touches(name, texts, has_glob=any(word.is_glob for word in words))
        except NotRoutine:
            if not (rule := self.own.allowing_command(texts)):
                raise
            yield from self._allowed_by(rule, texts, folder, part)
        else:
            yield from self._touching(name, touches, folder, part)

    def _touches(self, name: str, texts: list[str], *, has_glob: bool) -> list[Touch]:
        if name == "cd" and os.environ.get("CDPATH") and not re.match(r"\.{0,2}/", texts[-1]):
            raise NotRoutine("CDPATH may lead cd elsewhere")
        touches = touches_of(name, texts[len(name.split()) :])
        if has_glob and any(touch.access == "write" for touch in touches):
            raise NotRoutine(f"{name} writes files that it does not name")
        return [
            touch._replace(path=str(self.project.root)) if touch.path == WHOLE_PROJECT else touch
            for touch in touches
            if touch.access == "write" or not touch.is_stream
        ]

    def _allowed_by(
        self, rule: Rule, texts: list[str], folder: Path, part: Part
    ) -> Iterator[Finding]:
        """What a wildcard in the rule stood for may be a path, and must then be a routine one."""
        self.may_have_written = True
        for path in possible_paths([text for text in texts if text not in rule.pattern.split()]):
            self.project.check(Touch("write", path), folder)
        yield from (each.finding(part) for each in self.own.stopping_mention(texts[1:], folder))
        yield rule.finding(part)

    def _touching(
        self, name: str, touches: Sequence[Touch], folder: Path, part: Part
    ) -> Iterator[Finding]:
        for touch in touches:
            yield from (rule.finding(part) for rule in self.own.stopping_path(touch, folder))
        for touch in touches:
            self._require_routine(touch, folder)
        writes = any(touch.access == "write" for touch in touches)
        self.may_have_written |= writes
        does = "makes a routine change" if writes else "only reads"
        yield Finding("allow", f"{name} {does if touches else 'touches no file'}", part)

    def _require_routine(self, touch: Touch, folder: Path) -> None:
        is_named = self.own.allows_path(touch, folder)
        self.project.check(touch, folder, anywhere=is_named)
        if touch.access == "write" and self.level == "read" and not is_named:
            raise NotRoutine(f"it writes {touch.path}, and these rules allow only reading")
        for rule in self.own.stopping_search(touch, folder):
            raise NotRoutine(f"{touch.path} may hold {rule.pattern}")

    def _literal(self, word: Word) -> str:
        if not word.is_known or word.is_glob:
            raise NotRoutine("a word of it is known only once it runs")
        return f"{self.project.home}{word.text[1:]}" if word.is_from_home else word.text

    def _expanded(self, word: Word, folder: Path) -> list[str]:
        text = self._literal(word._replace(is_glob=False))
        if word.is_glob and self.may_have_written:
            raise NotRoutine(f"{text} may match files that are not there yet")
        return self.project.expand(text, folder) if word.is_glob else [text]


def _without_wrappers(words: Sequence[Word]) -> Sequence[Word]:
    """Without `timeout 60`, or git's `--no-pager`, neither of which adds to what is touched."""
    if words[2:] and words[0].text == "timeout" and re.fullmatch(r"\d+[sm]?", words[1].text):
        words = words[2:]
    if [word.text for word in words[:2]] == ["git", "--no-pager"]:
        words = [words[0], *words[2:]]
    return words
