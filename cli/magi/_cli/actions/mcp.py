"""The MCP server on standard input and output, in front of a gateway's HTTP routes."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from typing import cast

from mcp.server.stdio import stdio_server

from magi._cli.session.connect import COUNCIL, Gateway, connect
from magi._cli.session.local_services import councils_at, is_alone, with_lasting_url
from magi._cli.session.submit import submit
from magi._client import settled
from magi._connection import MagiError
from magi_gateway.mcp.server import server_for
from magi_gateway.mcp.tools import Json
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal, RefusalCode
from magi_shared.contract.request import Request
from magi_shared.contract.result import Result
from magi_shared.jobs import Jobs
from magi_shared.settings import Settings


async def serve(settings: Settings, *, own_files: bool) -> None:
    await is_alone(settings, own_files)
    lease = _Lease(with_lasting_url(settings))
    server = server_for(lease.backend)
    try:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    finally:
        await lease.jobs.finish(0)


class _Lease:
    """A gateway for as long as a call or a case is running.

    A client keeps this process for days, and services of its own would keep `magi up` and other
    commands from the data folder for all that time.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings, self.jobs = settings, Jobs()
        self._users = 0
        self._current: tuple[asyncio.Future[Gateway], asyncio.Event] | None = None

    @asynccontextmanager
    async def backend(self) -> AsyncIterator["_Remote"]:
        try:
            async with self._held() as gateway:
                yield _Remote(self, gateway)
        except MagiError as error:
            raise Refusal(cast(RefusalCode, error.code), error.message) from None

    async def see_through(self, case_id: str) -> None:
        """Keep the services until the case closes or waits, should its call return before that."""
        holding = AsyncExitStack()
        gateway = await holding.enter_async_context(self._held())

        async def wait() -> None:
            async with holding:
                with suppress(MagiError):
                    await settled(gateway.client, case_id)

        self.jobs.start(wait())

    @asynccontextmanager
    async def _held(self) -> AsyncIterator[Gateway]:
        if not self._current:
            self._current = asyncio.get_running_loop().create_future(), asyncio.Event()
            self.jobs.start(self._keep(*self._current))
        reached, released = self._current
        self._users += 1
        try:
            yield await asyncio.shield(reached)
        finally:
            self._users -= 1
            if not self._users:
                self._current = None
                released.set()

    async def _keep(self, reached: asyncio.Future[Gateway], released: asyncio.Event) -> None:
        try:
            async with connect(self.settings, COUNCIL) as gateway:
                reached.set_result(gateway)
                await released.wait()
        except Exception as fault:
            if reached.done():
                raise
            reached.set_exception(fault)


class _Remote:
    def __init__(self, lease: _Lease, gateway: Gateway) -> None:
        self._lease, self._gateway = lease, gateway

    async def ask(self, request: Request) -> None:
        assert request.case_id
        await submit(self._gateway, self._lease.settings, request, request.case_id)
        if self._gateway.own:
            await self._lease.see_through(request.case_id)

    async def events(self, case_id: str) -> AsyncGenerator[Json]:
        async with aclosing(self._gateway.client.events(case_id)) as events:
            async for event in events:
                yield event.model_dump()

    async def result(self, case_id: str) -> Result:
        return await self._gateway.client.result(case_id)

    async def cancel(self, case_id: str) -> Result:
        return await self._gateway.client.cancel(case_id)

    async def councils(self) -> Sequence[Council]:
        return await councils_at(self._gateway.api)
