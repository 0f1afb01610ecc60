"""How a command finds the MAGI that is running on a data folder."""

import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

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
        server = _read(data_dir)
        async with Connection(server.url, "none", patience_s=0) as gateway:
            about = (await gateway.request("GET", "server", timeout=5)).json()
        return server if about.get("instance") == fingerprint(server.key) else None
    return None


class KeyOfEachRun(httpx2.Auth):
    """`magi up` makes a new key at each start, so a command that outlasts a run reads it again."""

    def __init__(self, data_dir: Path, server: ServerFile) -> None:
        self._data_dir, self._server = data_dir, server

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response]:
        used = self._server
        request.headers["Authorization"] = f"Bearer {used.key}"
        if (yield request).status_code != 401:
            return
        with suppress(OSError, ValueError):
            # The key of a run at another address must not go to whoever has this one now.
            if (latest := _read(self._data_dir)).url == used.url:
                self._server = latest
        if self._server.key != used.key:
            request.headers["Authorization"] = f"Bearer {self._server.key}"
            yield request


def _read(data_dir: Path) -> ServerFile:
    return ServerFile.model_validate_json((data_dir / _FILE).read_bytes())
