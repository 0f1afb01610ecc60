"""Finding a gateway for a command: at `--url`, a running `magi up`, or one of its own."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx2

from magi._client import Client
from magi._connection import Connection
from magi._runtime import server_file
from magi_shared.settings import Settings

COUNCIL = ("gatekeeper", "persona", "judge")
"""What it takes, beside a gateway, to decide a case."""

_LOCK_WAIT_S = 30


@dataclass(frozen=True)
class Gateway:
    client: Client
    api: Connection
    own: bool
    """It was started for this command, with this command's settings."""


async def find_running(settings: Settings, *, lasting: bool) -> tuple[str, str | None] | None:
    """The URL and key of a gateway that is running already."""
    key = settings.api_key.get_secret_value() if settings.api_key else None
    if settings.url:
        return settings.url, key
    found = await server_file.find(settings.data_dir)
    return (found.url, key or found.key) if found and (found.lasting or not lasting) else None


@asynccontextmanager
async def connect(
    settings: Settings, services: Sequence[str] = (), *, needs_history: bool = True
) -> AsyncIterator[Gateway]:
    """`services` are what the command needs beside a gateway, if it has to start them.

    One that needs no history does not wait for a busy data folder, and works beside it.
    """
    async with AsyncExitStack() as running:
        found = await find_running(settings, lasting="persona" in services)
        url, key = found or await _start(running, settings, services, needs_history)
        client = await running.enter_async_context(Client(url, api_key=key))
        api = await running.enter_async_context(Connection(url, key))
        yield Gateway(client, api, own=not found)


def call(settings: Settings, method: str, path: str, **options: Any) -> httpx2.Response:
    """For a command that makes one request, which the gateway answers by itself."""

    async def once() -> httpx2.Response:
        async with connect(settings) as gateway:
            return await gateway.api.request(method, path, **options)

    return asyncio.run(once())


async def _start(
    running: AsyncExitStack, settings: Settings, services: Sequence[str], needs_history: bool
) -> tuple[str, str]:
    from magi._runtime import policy_marker
    from magi._runtime.nats_server import StoreBusy
    from magi._runtime.stack import stack
    from magi_shared.telemetry import configure_logs

    configure_logs(settings.log_level if "log_level" in settings.model_fields_set else "critical")
    # Never on MAGI_NATS_URL: there, these workers would take a deployment's cases.
    private = {"nats_url": (), "host": "127.0.0.1", "port": 0, "drain_s": 0, "bootstrap_key": None}
    settings = settings.model_copy(update=private)
    if "persona" in services and _has_precedents(settings):
        services, needs_history = [*dict.fromkeys([*services, "recorder"])], True
    needs_history = needs_history or policy_marker.is_marked(settings.data_dir)
    try:
        wait_s = _LOCK_WAIT_S if needs_history else 0
        own = await running.enter_async_context(
            stack(settings, services, lasting=False, wait_s=wait_s)
        )
    except StoreBusy:
        if needs_history:
            raise
        own = await running.enter_async_context(
            stack(settings, services, lasting=False, scratch=True)
        )
    return own.server.url, own.server.key


def _has_precedents(settings: Settings) -> bool:
    """They are in the data folder, and it is the recorder that searches them."""
    from magi_gatekeeper.council_files import load_councils

    return bool(settings.councils) and any(c.precedents for c in load_councils(settings.councils))
