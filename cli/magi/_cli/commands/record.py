"""`magi record`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from magi._cli.options import ServerFlags


def record(
    case_id: Annotated[str, Argument(help="From `magi cases list`.")],
    output: Annotated[
        Path | None, Option("--output", "-o", dir_okay=False, help="Else standard output.")
    ] = None,
    chunks: Annotated[
        bool, Option("--chunks", help="Add the AI SDK traffic of a chat that was captured.")
    ] = False,
    *,
    flags: ServerFlags,
) -> None:
    """Write a case's events as JSON Lines, for `magi replay`. An open case is waited for."""
    from magi._cli.actions import cases, recordings
    from magi._cli.session.signals import run_async

    with cases.destination(output) as write:
        run_async(recordings.save(flags.settings, case_id.strip(), write, chunks=chunks))
