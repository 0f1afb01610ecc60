"""One run of the hook, as far as it goes with no server: the rules, the log and the answer."""

import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from magi._guard import decision_log, formats
from magi._guard.decision_log import Decision, Entry, outline
from magi._guard.formats import HookInput
from magi_shared.guard.findings import Finding, overall
from magi_shared.guard.project import Place
from magi_shared.guard.rule_files import Rules
from magi_shared.guard.rules import apply_rules
from magi_shared.guard.tools import ToolCall

_MOST_LOGGED = 20


class Options(NamedTuple):
    data_dir: Path
    rules: Rules | None = None
    project: Path | None = None
    host: str = "claude"
    shadow: bool = False
    env_file: Path | None = None
    own_folders: tuple[Path | None, ...] = ()
    """Of agents' and councils' files."""


class Guard:
    def __init__(self, given: HookInput, options: Options) -> None:
        self._started = time.perf_counter()
        self.given, self.options = given, options
        self.call = ToolCall(given.tool, given.arguments, given.folder or Path.cwd())
        self.place = self._place()
        self.findings = self._findings(options.rules) if options.rules else []

    def _place(self) -> Place:
        options, given = self.options, self.given
        host = "gemini" if given.event == "BeforeTool" else options.host
        named = options.project or os.environ.get(f"{host.upper()}_PROJECT_DIR")
        protected = (Path(__file__).parents[1], given.transcript, *options.own_folders)
        return Place(
            Path(named or self.call.folder),
            protected=tuple(filter(None, protected)),
            secret=tuple(filter(None, (options.data_dir, options.env_file))),
        )

    def _findings(self, rules: Rules) -> list[Finding]:
        found = apply_rules(rules, self.call, self.place)
        # Codex can run a command in another folder, and does not tell its hooks which.
        is_elsewhere = self.options.host == "codex" and self.call.command is not None
        if is_elsewhere or not (self.given.folder and self.given.folder.is_absolute()):
            found.append(Finding("pass", "the folder that it runs in is not known"))
        return found

    def by_rules(self) -> Decision | None:
        outcome, reason, *_ = overall(self.findings)
        if outcome == "pass":
            return None
        lead = {"allow": "allow this call", "deny": "deny this call", "ask": "leave this to you"}
        return Decision(outcome, f"MAGI's rules {lead[outcome]}: {reason}.", "rules")

    def conclude(self, decision: Decision) -> None:
        try:
            self.log(decision)
        except OSError as error:
            print(f"magi: The decision could not be logged: {error}", file=sys.stderr)
        if not self.options.shadow:
            print(formats.answer(self.given.event, self.options.host, *decision[:2]))

    def log(self, decision: Decision) -> None:
        passed = [each.words for each in self.findings if each.outcome == "pass" and each.words]
        entry = Entry(
            time=decision_log.now(),
            session=self.given.session,
            folder=str(self.given.folder) if self.given.folder else None,
            tool=self.call.tool,
            call=[outline(words) for words in self.call.parts()[:_MOST_LOGGED]],
            unsettled=list(dict.fromkeys(map(outline, passed[:_MOST_LOGGED]))),
            shadow=self.options.shadow,
            seconds=round(time.perf_counter() - self._started, 4),
            decision=decision,
        )
        decision_log.append(self.options.data_dir, entry)
