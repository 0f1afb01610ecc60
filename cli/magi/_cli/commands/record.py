"""`magi record`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from magi._cli.options import DataDir, EnvFile, Url, settings_from


def record(
    case_id: Annotated[str, Argument(help="From `magi cases list`.")],
    output: Annotated[
        Path | None, Option("--output", "-o", dir_okay=False, help="Else standard output.")
    ] = None,
    chunks: Annotated[
        bool, Option("--chunks", help="Add the AI SDK traffic of a chat that was captured.")
    ] = False,
    url: Url = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> None:
    """Write a case's events as JSON Lines, for `magi replay`. An open case is waited for."""
    import asyncio

    from magi._cli.actions import cases, recordings

    settings = settings_from(env_file, url=url, data_dir=data_dir)
    with cases.destination(output) as write:
        asyncio.run(recordings.save(settings, case_id.strip(), write, chunks=chunks))
