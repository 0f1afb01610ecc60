"""Finding a gateway for a command: at `--url`, a running `magi up`, or one of its own."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import httpx2

from magi._cli.session.signals import run_async
from magi._client import Client, client_over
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


class Address(NamedTuple):
    """What a `Connection` is made from."""

    url: str
    key: str | None
    auth: httpx2.Auth | None = None


async def find_running(settings: Settings, *, lasting: bool) -> Address | None:
    """A gateway that is running already."""
    key = settings.api_key.get_secret_value() if settings.api_key else None
    if settings.url:
        return Address(settings.url, key)
    found = await server_file.find(settings.data_dir)
    if not found or (lasting and not found.lasting):
        return None
    if key:
        return Address(found.url, key)
    return Address(found.url, found.key, server_file.KeyOfEachRun(settings.data_dir, found))


@asynccontextmanager
async def connect(
    settings: Settings, services: Sequence[str] = (), *, needs_history: bool = True
) -> AsyncIterator[Gateway]:
    """`services` are what the command needs beside a gateway, if it has to start them.

    One that needs no history does not wait for a busy data folder, and works beside it.
    """
    async with AsyncExitStack() as running:
        found = await find_running(settings, lasting="persona" in services)
        address = found or await _start(running, settings, services, needs_history)
        api = await running.enter_async_context(Connection(*address))
        yield Gateway(client_over(api), api, own=not found)


def call(settings: Settings, method: str, path: str, **options: Any) -> httpx2.Response:
    """For a command that makes one request, which the gateway answers by itself."""

    async def once() -> httpx2.Response:
        async with connect(settings) as gateway:
            return await gateway.api.request(method, path, **options)

    return run_async(once())


async def _start(
    running: AsyncExitStack, settings: Settings, services: Sequence[str], needs_history: bool
) -> Address:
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
    await running.enter_async_context(own.disk.unless_stuck())
    return Address(own.server.url, own.server.key)


def _has_precedents(settings: Settings) -> bool:
    """They are in the data folder, and it is the recorder that searches them."""
    from magi_gatekeeper.council_files import load_councils

    return bool(settings.councils) and any(c.precedents for c in load_councils(settings.councils))
