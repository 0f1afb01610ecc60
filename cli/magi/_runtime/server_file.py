"""How a command finds the MAGI that is running on a data folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from magi._connection import Connection, MagiError
from magi_shared.contract.base import Frozen
from magi_shared.contract.keys import fingerprint

_FILE = "server.json"


class ServerFile(Frozen):
    url: str
    key: str
    """Good for this run only."""
    nats_url: str | None
    lasting: bool
    """It is `magi up`, and not a command that will be gone in a moment."""


@contextmanager
def written(data_dir: Path, server: ServerFile) -> Iterator[None]:
    path = data_dir / _FILE
    with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(server.model_dump_json())
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


async def find(data_dir: Path) -> ServerFile | None:
    """The file outlives a process that was killed, and its port may be another's by now."""
    with suppress(OSError, ValueError, MagiError):
        server = ServerFile.model_validate_json((data_dir / _FILE).read_bytes())
        async with Connection(server.url, "none", patience_s=0) as gateway:
            about = (await gateway.request("GET", "server", timeout=5)).json()
        return server if about.get("instance") == fingerprint(server.key) else None
    return None
