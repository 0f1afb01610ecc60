"""The real servers that tests run on."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from magi._runtime.nats_server import nats_server


@asynccontextmanager
async def empty_nats() -> AsyncIterator[str]:
    """A NATS server with nothing stored. Gives its URL."""
    async with nats_server(None, port=0, fsync=False) as server:
        yield server.url
