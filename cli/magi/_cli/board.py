"""A case as the terminal shows it: the seats side by side, and the ruling below them."""

from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from magi._cli.terminal import harmless, plain
from magi._client import Event
from magi_shared.contract.result import Result, Vote

_SEAT_COLOURS = {"MELCHIOR": "#0891B2", "BALTHASAR": "#DC2626", "CASPER": "#7C3AED"}
_VOTES = {"approve": ("✔ APPROVE", "green"), "reject": ("✘ REJECT", "red")}
_RULINGS = {"approved": "green", "rejected": "red"}
_NARROWEST_COLUMN = 24


@dataclass
class _Column:
    title: str
    colour: str
    reasoning: str = ""
    text: str = ""
    ending: Text | None = None


class Board:
    def __init__(self) -> None:
        self.live = True
        """While live, each column shows only as many of its last lines as fit the screen."""
        self._columns: dict[str, _Column] = {}

    def follow(self, event: Event) -> None:
        if event.type == "case_opened":
            for seat in (event.model_extra or {})["seats"]:
                colour = _SEAT_COLOURS.get(seat["agent"], "default")
                self._columns[seat["agent"]] = _Column(seat["name"], colour)
        if not (column := self._columns.get(event.agent or "")):
            return
        match event.type:
            case "agent_start":
                column.reasoning = column.text = ""
            case "reasoning":
                column.reasoning += event.content or ""
            case "thinking":
                column.text += event.content or ""
            case "response" | "followup":
                column.text = event.content or ""
            case "verdict":
                column.ending = _vote(Vote.model_validate(event.data), column.text)
            case "error" if event.error:
                column.ending = plain(f"No answer: {event.error.message}", "yellow")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        columns = list(self._columns.values())
        if not columns:
            return
        across = len(columns) if options.max_width >= _NARROWEST_COLUMN * len(columns) else 1
        width = options.max_width // across
        bodies = [list(self._body(column).wrap(console, width - 4)) for column in columns]
        if self.live:
            room = max(console.height * across // len(columns) - 4, 1)
            bodies = [lines[-room:] for lines in bodies]
        tallest = max(map(len, bodies)) + 2 if across > 1 else None
        panels = [
            Panel(
                Group(*lines), title=plain(c.title, "bold"), border_style=c.colour, height=tallest
            )
            for c, lines in zip(columns, bodies, strict=True)
        ]
        grid = Table.grid()
        for _ in range(across):
            grid.add_column(width=width)
        for start in range(0, len(panels), across):
            grid.add_row(*panels[start : start + across])
        yield grid

    def _body(self, column: _Column) -> Text:
        thought = column.reasoning.strip() if self.live else ""
        parts = [plain(thought, "dim italic"), plain(column.text.strip()), column.ending]
        return Text("\n\n").join(filter(None, parts)) or Text("…", "dim")


def _vote(vote: Vote, said: str) -> Text:
    if vote.error:
        return plain(f"○ ABSTAIN ({vote.error.code})\n", "bold yellow") + plain(vote.error.message)
    word, colour = _VOTES.get(vote.verdict, (vote.verdict.upper(), "yellow"))
    heading = Text.assemble((harmless(word), f"bold {colour}"), f"  {vote.confidence or 0:.0%}")
    return heading if vote.reasoning in said else heading + plain(f"\n{vote.reasoning}")


def ending(result: Result) -> RenderableType:
    """The ruling or the failure, any caveat, and what it cost."""
    parts: list[RenderableType] = []
    if final := result.final:
        colour = _RULINGS.get(final.verdict, "yellow")
        title = plain(f"{final.label} {final.verdict.upper()}", f"bold {colour}")
        parts.append(Panel(plain(final.summary), title=title, border_style=colour))
    if result.status != "completed":
        cause = f": {result.error.message}" if result.error else ""
        parts.append(plain(f"{result.status.capitalize()}{cause}", "yellow"))
    if result.notice:
        parts.append(plain(result.notice, "yellow"))
    usage = result.usage
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    spent = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {cost}"
    return Group(*parts, plain(f"case {result.case_id} · {spent}", "dim"))
