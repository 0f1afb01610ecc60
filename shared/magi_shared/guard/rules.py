"""The first step of the ladder: what the rules say of a tool call, and of each part of it."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from magi_shared.guard.findings import Finding, NotRoutine, Part
from magi_shared.guard.programs import entry_of, name_of, touches_of
from magi_shared.guard.project import WHOLE_PROJECT, Place, Project, Touch, names_of, real
from magi_shared.guard.routine import routine
from magi_shared.guard.rule_files import Rule, Rules
from magi_shared.guard.shell import Command, parse
from magi_shared.guard.tools import ToolCall
from magi_shared.guard.words import Word

_MOST_COMMANDS = 200
_MOST_WORDS = 2000
_MOST_SHELLS = 3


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
    def __init__(self, rules: Rules, project: Project) -> None:
        self.level, self.project = rules.level, project
        self.allowing = [rule for rule in rules.own if rule.permission == "allow"]
        self.stopping = [rule for rule in rules.own if rule.permission != "allow"]
        self.may_have_written = False

    def call(self, call: ToolCall) -> Iterator[Finding]:
        for name in call.strange_arguments():
            yield Finding("pass", f"the rules do not know this use of {name}")
        if call.command is not None:
            yield from self._script(call.command, call.start)
            return
        try:
            yield from self._touching(call.tool, call.touches(), call.folder, ())
        except (NotRoutine, OSError, ValueError) as why:
            yield Finding("pass", str(why))

    def _script(self, text: str, start: Path, depth: int = 0) -> Iterator[Finding]:
        script = parse(text)
        yield from (Finding("pass", doubt) for doubt in dict.fromkeys(script.doubts))
        words = sum(len(each.words) + len(each.redirects) for each in script.commands)
        is_long = len(script.commands) > _MOST_COMMANDS or words > _MOST_WORDS
        if is_long:
            yield Finding("pass", "it is too long for the rules")
        for command in script.commands:
            part = tuple(command.texts)
            yield from self._stopped_commands(command, start, part, depth)
            for folder in () if is_long else command.folders:
                yield from self._command(command, start / folder, part)

    def _stopped_commands(
        self, command: Command, start: Path, part: Part, depth: int
    ) -> Iterator[Finding]:
        """An unknown program may be a wrapper, as `sudo` is, so all its words are searched."""
        words = command.texts
        may_wrap = words[:1] == ["find"] or not name_of(words)
        for rule in self.stopping:
            if rule.kind == "command" and rule.is_in(words, anywhere=may_wrap):
                yield rule.finding(part)
        shells = routine()["names"]["shells"].split()
        has_shell = may_wrap and any(word.rpartition("/")[2] in shells for word in words)
        if self.stopping and has_shell and depth < _MOST_SHELLS:
            for word in filter(re.compile(r"\s").search, words):
                inner = self._script(word, start / command.folders[0], depth + 1)
                yield from (each for each in inner if each.outcome in ("ask", "deny"))

    def _command(self, command: Command, folder: Path, part: Part) -> Iterator[Finding]:
        """Redirections are judged apart, so that a rule on their files holds for any program."""
        for access, target in command.redirects:
            try:
                if not (touch := Touch(access, self._literal(target))).is_stream:
                    yield from self._touching("a redirection", [touch], folder, part)
            except (NotRoutine, OSError, ValueError) as why:
                yield Finding("pass", str(why), part)
        try:
            yield from self._program(_without_wrappers(command.words), folder, part)
        except (NotRoutine, OSError, ValueError) as why:
            yield Finding("pass", str(why), part)
            yield from self._mentioned(command.texts[1:], folder, part)

    def _program(self, words: Sequence[Word], folder: Path, part: Part) -> Iterator[Finding]:
        if not words:
            raise NotRoutine("it is a redirection with no command")
        if real(folder) != real(Path(os.path.normpath(folder))):
            raise NotRoutine("cd goes back through a link")
        self.project.check(Touch("list", str(folder)), folder)
        name = name_of([word.text for word in words])
        prints = bool(name and entry_of(name).get("prints"))
        texts = [
            text
            for word in words
            if word.is_known or not prints
            for text in self._expanded(word, folder)
        ]
        try:
            if not name:
                raise NotRoutine(f"the rules do not know {_called(texts)}")
            if name == "cd" and os.environ.get("CDPATH") and not re.match(r"\.{0,2}/", texts[-1]):
                raise NotRoutine("CDPATH may lead cd elsewhere")
            touches = touches_of(name, texts[len(name.split()) :])
        except NotRoutine:
            rules = (rule for rule in self.allowing if rule.kind == "command")
            if not (rule := next((rule for rule in rules if rule.is_command(texts)), None)):
                raise
            yield from self._allowed_by(rule, texts, folder, part)
            return
        touches = [
            touch._replace(path=str(self.project.root)) if touch.path == WHOLE_PROJECT else touch
            for touch in touches
            if touch.access == "write" or not touch.is_stream
        ]
        if prints:
            touches = [
                Touch("list", t) for w in words if w.is_glob for t in self._expanded(w, folder)
            ]
        if any(touch.access == "write" for touch in touches) and any(w.is_glob for w in words):
            raise NotRoutine(f"{name} writes files that it does not name")
        yield from self._touching(name, touches, folder, part)

    def _allowed_by(
        self, rule: Rule, texts: list[str], folder: Path, part: Part
    ) -> Iterator[Finding]:
        """What a wildcard in the rule stood for may be a path, and must then be a routine one."""
        self.may_have_written = True
        for text in texts:
            if text not in rule.pattern.split():
                for path in _possible_paths(text):
                    self.project.check(Touch("write", path), folder)
        yield from self._mentioned(texts[1:], folder, part)
        yield rule.finding(part)

    def _touching(
        self, name: str, touches: Sequence[Touch], folder: Path, part: Part
    ) -> Iterator[Finding]:
        for touch in touches:
            yield from (rule.finding(part) for rule in self._covering(self.stopping, touch, folder))
        for touch in touches:
            self._require_routine(touch, folder)
        written = [touch.path for touch in touches if touch.access == "write"]
        self.may_have_written |= bool(written)
        does = "writes only inside the project" if written else "only reads"
        yield Finding("allow", f"{name} {does}" if touches else f"{name} touches no file", part)

    def _require_routine(self, touch: Touch, folder: Path) -> None:
        is_named = bool(self._covering(self.allowing, touch, folder))
        self.project.check(touch, folder, anywhere=is_named)
        if touch.access == "write" and self.level == "read" and not is_named:
            raise NotRoutine(f"it writes {touch.path}, and these rules allow only reading")
        if touch.access == "read" and (path := real(folder / touch.path)).is_dir():
            for rule in self.stopping:
                if rule.kind == "read" and rule.may_cover_part_of(path, self.project.root):
                    raise NotRoutine(f"{touch.path} may hold {rule.pattern}")

    def _covering(self, rules: list[Rule], touch: Touch, folder: Path) -> list[Rule]:
        """To be allowed to write is to be allowed to read, and to be kept from reading is to be
        kept from writing."""
        covering = []
        for rule in rules:
            wider = "write" if rule.permission == "allow" else "read"
            if rule.kind in (wider, "write" if touch.access == "write" else "read"):
                target, link = (
                    rule.covers(n, self.project.root) for n in names_of(folder / touch.path)
                )
                is_allowed = target and (link or touch.access != "write")
                if is_allowed if rule.permission == "allow" else target or link:
                    covering.append(rule)
        return covering

    def _mentioned(self, texts: Sequence[str], folder: Path, part: Part) -> Iterator[Finding]:
        """A command that is not understood may or may not write what it names, so that is asked."""
        for text in texts if self.stopping else ():
            for path in _possible_paths(text):
                for rule in self._covering(self.stopping, Touch("write", path), folder):
                    found = rule.finding(part)
                    yield found._replace(outcome="ask") if rule.kind == "write" else found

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


def _called(texts: list[str]) -> str:
    return " ".join(texts[: 2 if texts[0] == "git" else 1])[:60]


def _possible_paths(text: str) -> list[str]:
    """The word itself, and the value in `--out=x`, `-ox` or `@x`. Long prose is no path."""
    value = re.sub(r"^(?:[\w-]+=@?|-\w|@)", "", text)
    paths = dict.fromkeys([text, value])
    return [path for path in paths if path and max(map(len, path.split("/"))) < 200]
