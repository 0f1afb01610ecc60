"""The whole of MAGI in one process. The services still talk over real NATS."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr
from structlog.contextvars import bound_contextvars

from magi._runtime import deletions, lost_cases, policy_marker, services, spool
from magi._runtime.nats_server import nats_server
from magi._runtime.server_file import ServerFile, written
from magi_gateway.demo.playlist import Playlist
from magi_shared.bus.disk import Disk
from magi_shared.service.web import listen, serving, url_of, with_probes
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect


@dataclass(frozen=True)
class Stack:
    server: ServerFile
    settings: Settings
    """With the address of its NATS server filled in."""
    until_lost: Callable[[], Awaitable[object]]
    """Returns if the embedded NATS server dies."""
    disk: Disk


@asynccontextmanager
async def stack(
    settings: Settings,
    names: Sequence[str],
    *,
    lasting: bool,
    scratch: bool = False,
    wait_s: float = 0,
    demo: Playlist | None = None,
) -> AsyncIterator[Stack]:
    """A gateway and the named services, on the data folder or on a `scratch` store."""
    data_dir = settings.data_dir.absolute()
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    key = secrets.token_urlsafe(32)
    async with AsyncExitStack() as running:
        listener = running.enter_context(listen(settings.host, settings.port))
        settings = settings.model_copy(
            update={"public_url": settings.public_url or url_of(listener)}
        )
        nats_url = None
        until_lost: Callable[[], Awaitable[object]] = asyncio.Event().wait
        if not settings.nats_url:
            server = await running.enter_async_context(
                nats_server(
                    None if scratch else data_dir,
                    port=settings.nats_port if lasting else None,
                    fsync=settings.fsync and not scratch,
                    wait_s=wait_s,
                    meanwhile=lambda: [services.wiring(name) for name in (*names, "gateway")],
                )
            )
            nats_url, until_lost = server.url, server.process.wait
            settings = settings.on_embedded(SecretStr(server.url), server.store)
            if scratch:  # An archive belongs to one log.
                settings = settings.model_copy(update={"archive_url": None})
        workers = [
            services.persona(settings) if name == "persona" else services.host(name, settings)
            for name in names
        ]
        if demo:
            exposed = not ip_address(listener.getsockname()[0]).is_loopback
            gateway = services.host("gateway", settings, exposed=exposed, demo=demo)
        else:
            gateway = services.gateway(settings, listener, key, lasting=lasting)
        bus = await running.enter_async_context(connect(settings, "stack", patience_s=30))
        if scratch:
            running.push_async_callback(spool.leave, bus, data_dir)
        else:
            if settings.embedded_store:
                await running.enter_async_context(lost_cases.watching(bus, data_dir))
                running.push_async_callback(deletions.finish, bus)
            await spool.collect(bus, data_dir)
            await policy_marker.keep_marked(bus, data_dir)
        # The gateway starts last, and stops before its HTTP server so as to end the streams.
        await running.enter_async_context(services.together(workers))
        http = await running.enter_async_context(AsyncExitStack())
        await running.enter_async_context(services.together([gateway]))
        with bound_contextvars(service="gateway"):  # For the lines that requests log.
            await http.enter_async_context(serving(with_probes([gateway, *workers]), listener))
        server_file = ServerFile(url=url_of(listener), key=key, nats_url=nats_url, lasting=lasting)
        if not (scratch or demo):
            running.enter_context(written(data_dir, server_file))
        yield Stack(server_file, settings, until_lost, Disk(bus.rpc, settings.embedded_store))


@asynccontextmanager
async def demo_stack(settings: Settings, playlist: Playlist | None = None) -> AsyncIterator[Stack]:
    """Recorded cases, on a private bus and in a folder that is thrown away."""
    with TemporaryDirectory(prefix="magi-demo-") as folder:
        apart = {"data_dir": Path(folder), "nats_url": (), "database_url": None, "fsync": False}
        settings = settings.model_copy(update=apart | {"archive_url": None})
        playlist = playlist or Playlist.of_the_demo()
        async with stack(settings, ["recorder"], lasting=False, demo=playlist) as running:
            yield running
