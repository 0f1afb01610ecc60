"""Every service in the running event loop, on real NATS, each of which can be stopped by itself."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import httpx2

from magi import Client
from magi._runtime import services
from magi_shared.service.web import listen, serving, url_of, with_probes
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus, connect
from testbed.scripted_model import ScriptedModel
from testbed.servers import empty_nats

SERVICES = ("gatekeeper", "persona", "judge", "recorder", "gateway")
MODEL = "anthropic:claude-sonnet-5-6"

_BRISK: dict[str, Any] = {"model": MODEL, "backoff_s": 0.01, "drain_s": 0, "ack_wait_s": 2}


class Deployment:
    """A name such as `gateway-2` is a second replica."""

    url: str
    client: Client
    http: httpx2.AsyncClient

    def __init__(self, settings: Settings, bus: Bus, model: ScriptedModel) -> None:
        self.settings, self.bus, self.model = settings, bus, model
        self.nats_url = settings.nats_url[0].get_secret_value()
        self.urls: dict[str, str] = {}
        self._running: dict[str, AsyncExitStack] = {}

    async def start(self, *names: str, agent_names: Sequence[str] = (), **changes: Any) -> None:
        settings = Settings(**(self.settings.model_dump() | changes))
        for name in names:
            kind = name.partition("-")[0]
            running = self._running[name] = AsyncExitStack()
            if kind == "gateway":
                # Started again, it comes back at the same address.
                port = httpx2.URL(self.urls.get(name, "")).port or 0
                listener = running.enter_context(listen("127.0.0.1", port))
                self.urls[name] = url_of(listener)
                host = services.gateway(settings, listener)
                await running.enter_async_context(serving(with_probes([host]), listener))
            elif kind == "persona":
                host = services.persona(settings, agent_names)
            else:
                host = services.host(kind, settings)
            with patch.dict(os.environ, self.model.env if settings.model else {}):
                await running.enter_async_context(services.together([host]))

    async def stop(self, *names: str) -> None:
        """The named services, or all."""
        stopping = [self._running.pop(name) for name in names or list(self._running)]
        await asyncio.gather(*(running.aclose() for running in stopping))


@asynccontextmanager
async def deployed(*names: str, **changes: Any) -> AsyncIterator[Deployment]:
    """The named services, or all, on an empty bus. `changes` are settings."""
    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(ScriptedModel())
        if "nats_url" not in changes:
            changes["nats_url"] = await stack.enter_async_context(empty_nats())
        changes.setdefault("data_dir", stack.enter_context(TemporaryDirectory(prefix="magi-")))
        settings = Settings(**(_BRISK | changes))
        bus = await stack.enter_async_context(connect(settings, "test", patience_s=10))
        magi = Deployment(settings, bus, model)
        stack.push_async_callback(magi.stop)
        await magi.start(*(names or SERVICES))
        if url := magi.urls.get("gateway"):
            magi.url = url
            magi.client = await stack.enter_async_context(Client(url))
            http = httpx2.AsyncClient(base_url=url, trust_env=False, verify=False, timeout=20)
            magi.http = await stack.enter_async_context(http)
        yield magi
