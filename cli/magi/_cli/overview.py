"""`magi --help`. Typer's own would first load a Markdown parser and a syntax highlighter."""

from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text
from typer import Typer

from magi._cli.app import ABOUT, load, names

_PANELS = {
    "Ask": ("ask", "choose", "chat", "review", "task", "batch", "jobs"),
    "What waits for you": ("inbox", "approvals", "rule", "overrule"),
    "Coding agents": ("hook", "mcp"),
    "The record": ("cases", "audit", "record", "replay"),
    "Trust": ("eval", "label", "labels", "calibrate", "policy", "precedents"),
    "Set up": ("up", "serve", "councils", "agents", "models", "keys", "sessions"),
    "Operate": ("doctor", "backup", "restore", "rebuild"),
}


def show_overview() -> None:
    console, known = Console(highlight=False, markup=False, emoji=False), names()
    placed = {name for panel in _PANELS.values() for name in panel}
    console.print(f"Usage: magi COMMAND [--help]\n       magi --version\n\n{ABOUT}\n")
    for title, panel in (_PANELS | {"More": tuple(sorted(set(known) - placed))}).items():
        rows = Table.grid(padding=(0, 2))
        rows.add_column(style="bold cyan", min_width=max(map(len, known)))
        for name in filter(known.__contains__, panel):
            rows.add_row(name, _summary(name))
        if rows.rows:
            console.print(Panel(rows, title=Text(title), title_align="left", border_style="dim"))


def _summary(name: str) -> str:
    """The first sentence of the command's own help."""
    command = load(name)
    told = command.info.help if isinstance(command, Typer) else command.__doc__
    return " ".join(str(told).split()).partition(". ")[0].rstrip(".")
