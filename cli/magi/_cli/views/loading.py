"""A progress bar for a model that is downloading or loading."""

import asyncio
from contextlib import ExitStack, suppress

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from magi._cli.views.terminal import err, harmless, plain
from magi._connection import Connection, MagiError


async def show_loading(api: Connection) -> None:
    """Returns when no agent's model is loading. It writes to standard error."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(*columns, console=err, transient=True, disable=not err.is_terminal)
    shown = None
    with ExitStack() as screen, suppress(MagiError):
        while True:
            cards = (await api.request("GET", "agents")).json()["agents"]
            if not (card := next((c for c in cards if c["state"] == "loading"), None)):
                return
            step = harmless(card["detail"] or f"Preparing {card['model']}")
            if step != shown:
                if shown is None:
                    screen.enter_context(bar)
                if not err.is_terminal:
                    err.print(plain(f"{step}…"), soft_wrap=True)
                for old in bar.task_ids:
                    bar.remove_task(old)
                shown, task = step, bar.add_task(step, total=None)
            if card["progress"] is not None:
                bar.update(task, total=1, completed=card["progress"])
            await asyncio.sleep(0.2)
