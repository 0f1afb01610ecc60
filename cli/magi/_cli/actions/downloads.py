"""Saving a table that a gateway makes."""

from pathlib import Path

from magi._connection import Connection
from magi_shared.contract.jobs import NOTES
from magi_shared.tables.writing import check_destination, replaced_whole

_PATIENCE_S = 600


async def download_table(api: Connection, route: str, path: Path, **wanted: object) -> list[str]:
    """In the format that the path ends in. Gives what the gateway says of it."""
    check_destination(path)
    params = wanted | {"format": path.suffix.lower().removeprefix(".")}
    answer = await api.request("GET", route, params=params, timeout=_PATIENCE_S)
    with replaced_whole(path) as unfinished:
        unfinished.write_bytes(answer.content)
    return list(filter(None, answer.headers.get(NOTES, "").split(" | ")))
