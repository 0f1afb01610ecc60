"""The bus that a backup is taken from, or restored to."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from nats.js.api import StreamInfo
from nats.js.errors import APIError, NotFoundError
from pydantic import SecretStr

from magi._runtime import server_file, spool
from magi._runtime.nats_server import nats_server
from magi_shared.bus import streams
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.errors import Refusal
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus, connect

_LOCK_WAIT_S = 15


@asynccontextmanager
async def bus_at(settings: Settings, *, restoring: bool) -> AsyncIterator[Bus]:
    """MAGI_NATS_URL, or else a running `magi up`, or else a server of its own on the folder."""
    data_dir, command = settings.data_dir.absolute(), "restore" if restoring else "backup"
    async with AsyncExitStack() as running:
        own = False
        if not settings.nats_url:
            found = await server_file.find(data_dir)
            if found and not found.nats_url:
                message = "This `magi up` keeps its cases on another server. Set MAGI_NATS_URL"
                raise Refusal("invalid_request", message)
            url = found.nats_url if found and found.lasting else None
            if own := not url:
                url = await _start_server(running, settings, restoring)
            settings = settings.on_embedded(SecretStr(url))
        bus = await running.enter_async_context(
            connect(settings, command, patience_s=15, provide=own and not restoring)
        )
        try:
            if own and not restoring:
                await spool.collect(bus, data_dir)
            yield bus
        except BUS_FAULTS as fault:
            cause = fault.description if isinstance(fault, APIError) else str(fault)
            message = f"The {command} did not finish: {cause or 'NATS gave no answer'}"
            raise Refusal("unavailable", f"{message}. It is safe to run again") from None


async def _start_server(running: AsyncExitStack, settings: Settings, restoring: bool) -> str:
    data_dir = settings.data_dir.absolute()
    if not (restoring or (data_dir / "jetstream").is_dir()):
        message = f"MAGI has stored nothing in {data_dir}. Set --data-dir or MAGI_NATS_URL"
        raise Refusal("not_found", message)
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    server = nats_server(data_dir, port=None, fsync=settings.fsync, wait_s=_LOCK_WAIT_S)
    return (await running.enter_async_context(server)).url


async def existing_streams(bus: Bus) -> dict[str, StreamInfo]:
    """MAGI's streams, in the layout's order, and the mark of an unfinished restore."""
    found = {}
    for name in (*streams.stream_names(), streams.RESTORING):
        with suppress(NotFoundError):
            found[name] = await bus.js.stream_info(name)
    for config in streams.STREAMS:
        if (info := found.get(config.name or "")) and "magi.format" not in (
            info.config.metadata or {}
        ):
            message = f"The stream {config.name} is not MAGI's. Give MAGI its own NATS account"
            raise Refusal("conflict", message)
    return found
