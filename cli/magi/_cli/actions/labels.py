"""What `magi labels export` does."""

from pathlib import Path

from magi._cli.actions.downloads import download_table
from magi._cli.session.connect import connect
from magi._cli.views.terminal import complain, tell
from magi_shared.settings import Settings


async def export(settings: Settings, council: str, path: Path, *, every: bool) -> None:
    async with connect(settings) as gateway:
        wanted = {"council": council, "all_labels": every}
        notes = await download_table(gateway.api, "labels/export", path, **wanted)
    for note in notes:
        complain(note)
    tell(f"Written to {path}")
