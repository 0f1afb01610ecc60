"""A case as the terminal shows it: the seats side by side, and the ruling below them."""

from dataclasses import dataclass, field
from math import ceil
from typing import Any

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from magi._cli.views.terminal import exactly, harmless, one_line, plain
from magi._client import Event
from magi_shared.contract.result import Final, Result, Vote

_SEAT_COLOURS = {"MELCHIOR": "#0891B2", "BALTHASAR": "#DC2626", "CASPER": "#7C3AED"}
_VOTES = {"approve": ("✔ APPROVE", "green"), "reject": ("✘ REJECT", "red")}
_RULINGS = {"approved": "green", "rejected": "red", "chosen": "cyan"}
_NARROWEST_COLUMN = 24
_REASONS = {
    "split": "the council is split",
    "calibration": "the council may not decide this alone",
    "route": "it is unclear where this should go",
    "approval": "a tool call needs approval",
    "question": "the agent has a question",
    "browser": "a tool is to run in a browser",
    "paused": "it is paused",
}


@dataclass
class _Column:
    title: str
    colour: str
    steps: list[Text] = field(default_factory=list)
    """What led up to the last tool event, which a new attempt leaves standing."""
    reasoning: str = ""
    text: str = ""
    ending: Text | None = None
    reading: str = ""


class VoteView:
    def __init__(self) -> None:
        self.live = True
        """While live, it shows the last round, and only as many lines as fit the screen."""
        self._seats: dict[str, str] = {}
        self._rounds: list[dict[str, _Column]] = []

    def follow(self, event: Event) -> None:
        fields = fields_of(event)
        match event.type:
            case "case_opened":
                self._seats = {seat["name"]: seat["agent"] for seat in fields["seats"]}
            case "handoff":
                # A case in auto mode opens with no seats.
                self._seats[fields["seat"]] = fields["to_agent"]
                self._column(fields["seat"], fields["round"])
            case "final":
                for seat in Final.model_validate(event.data).not_cast:
                    column = self._column(seat, len(self._rounds) or 1)
                    column.ending = Text("- NOT CAST\nIt could not have changed the ruling.", "dim")
            case _ if fields.get("seat") in self._seats:
                _fill(self._column(fields["seat"], fields["round"]), event)

    def _column(self, seat: str, round: int) -> _Column:
        while len(self._rounds) < round:
            self._rounds.append({})
        columns = self._rounds[round - 1]
        if seat not in columns:
            for name, agent in self._seats.items():
                columns.setdefault(name, _Column(name, _SEAT_COLOURS.get(agent, "default")))
        return columns[seat]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        rounds = list(enumerate(self._rounds, 1))
        for number, columns in rounds[-1:] if self.live else rounds:
            if len(rounds) > 1:
                yield Rule(f"Round {number}", style="dim")
            if columns:
                yield self._grid(list(columns.values()), console, options.max_width)

    def _grid(self, columns: list[_Column], console: Console, room: int) -> Table:
        rows = ceil(len(columns) / max(room // _NARROWEST_COLUMN, 1))
        across = ceil(len(columns) / rows)
        width, height = room // across, max((console.height - 2) // rows - 2, 1)
        grid = Table.grid()
        for _ in range(across):
            grid.add_column(width=width)
        for start in range(0, len(columns), across):
            row = columns[start : start + across]
            bodies = [list(self._body(column).wrap(console, width - 4)) for column in row]
            bodies = [lines[-height:] if self.live else lines for lines in bodies]
            tallest = max(map(len, bodies)) + 2
            panels = [
                Panel(
                    Group(*lines),
                    title=plain(column.title, "bold"),
                    border_style=column.colour,
                    height=tallest,
                )
                for column, lines in zip(row, bodies, strict=True)
            ]
            grid.add_row(*panels)
        return grid

    def _body(self, column: _Column) -> Text:
        thought = column.reasoning.strip() if self.live else ""
        steps = Text("\n").join(column.steps)
        parts = [steps, plain(thought, "dim italic"), plain(column.text.strip()), column.ending]
        parts.append(Text(column.reading if self.live else "", "dim"))
        return Text("\n\n").join(filter(None, parts)) or Text("…", "dim")


def _fill(column: _Column, event: Event) -> None:
    fields, column.reading = fields_of(event), reading_prompt(event)
    match event.type:
        case "agent_start":
            column.reasoning, column.text, column.ending = "", "", None
        case "reasoning":
            column.reasoning += event.content or ""
        case "thinking":
            column.text += event.content or ""
        case "response" | "followup":
            column.text = event.content or ""
        case "tool_use":
            column.steps += filter(None, [plain(column.text.strip()), tool_call(fields)])
            column.reasoning = column.text = ""
        case "tool_result" if fields["is_error"]:
            column.steps.append(tool_failure(fields))
        case "waiting":
            column.ending = plain(f"Waiting: {why_waiting(fields['reason'])}", "yellow")
        case "consulting":
            column.ending = Text("Waiting for another case", "dim")
        case "verdict":
            column.ending = _vote(Vote.model_validate(event.data), column.text)
        case "error" if event.error:
            column.ending = plain(f"No answer: {event.error.message}", "yellow")


def fields_of(event: Event) -> dict[str, Any]:
    """Those that only its type has."""
    return event.model_extra or {}


def reading_prompt(event: Event) -> str:
    """Empty for any event but one that says that a local model is still reading."""
    fields = fields_of(event)
    if event.type != "reading" or fields["tokens_read"] >= fields["tokens"]:
        return ""
    return f"Reading the prompt: {fields['tokens_read']:,} of {fields['tokens']:,} tokens"


def tool_call(use: dict[str, Any]) -> Text:
    return plain(one_line(f"→ {use['tool']} {exactly(use['input'])}"), "cyan")


def tool_failure(result: dict[str, Any]) -> Text:
    return plain(one_line(f"✘ {result['tool']}: {result['output']}"), "yellow")


def why_waiting(reason: str) -> str:
    return _REASONS.get(reason, reason)


def _vote(vote: Vote, said: str) -> Text:
    if vote.error:
        return plain(f"○ ABSTAIN ({vote.error.code})\n", "bold yellow") + plain(vote.error.message)
    word, colour = _VOTES.get(vote.verdict, (f"● {vote.answer}", "cyan"))
    word += "" if vote.score is None else f" with {vote.score:g}"
    sure = "" if vote.confidence is None else f"  {vote.confidence:.0%}"
    heading = Text.assemble((harmless(word), f"bold {colour}"), sure)
    heading += plain("".join(f"\n{name}: {s.score}" for name, s in (vote.scores or {}).items()))
    return heading if vote.reasoning in said else heading + plain(f"\n{vote.reasoning}")


def ending(result: Result) -> RenderableType:
    """The ruling, the wait or the failure, any caveat, and what it cost."""
    parts: list[RenderableType] = []
    if final := result.ruling or result.final:
        colour = _RULINGS.get(final.verdict, "yellow")
        title = plain(f"{final.label} {final.verdict.upper()}", f"bold {colour}")
        parts.append(Panel(plain(final.summary + _debate(final)), title=title, border_style=colour))
    if proposed := result.proposed:
        count = plain(f"By the count alone:\n{proposed.summary}")
        parts.append(Panel(count, title="NO RULING YET", border_style="yellow"))
    if result.waiting:
        parts.append(plain(f"Waiting: {why_waiting(result.waiting.reason)}", "yellow"))
    elif result.status != "completed":
        cause = f": {result.error.message}" if result.error else ""
        parts.append(plain(f"{result.status.capitalize()}{cause}", "yellow"))
    if result.notice:
        parts.append(plain(result.notice, "yellow"))
    usage = result.usage
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    spent = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {cost}"
    return Group(*parts, plain(f"case {result.case_id} · {spent}", "dim"))


def _debate(final: Final) -> str:
    changed = ", ".join(final.changed) or "no seat"
    return f"\nIn {final.rounds} rounds, {changed} changed sides." if final.rounds > 1 else ""
