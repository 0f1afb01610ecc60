"""MCP over Streamable HTTP. It keeps no state, so any gateway can answer any request.

Since the protocol of 2026-07-28, a client cancels a call by hanging up. Before it, a client sends
a notification, which names the call by an id that is unique only in its session. Such a client is
therefore given a session id, though nothing is stored under it.
"""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic_core import from_json
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import Message, Receive, Scope, Send

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_gateway.errors import refusal_for
from magi_gateway.mcp.server import case_of, server_for
from magi_gateway.mcp.tools import Json
from magi_gateway.streaming.log_reader import Delivery
from magi_gateway.streaming.subscription import Ending
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Request, new_id
from magi_shared.contract.result import Result

_SESSION = "mcp-session-id"


@dataclass(frozen=True)
class HttpBackend:
    """One HTTP request, by a caller who has been identified."""

    service: CaseService
    caller: Caller

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, body = Headers(scope=scope), bytearray()
        session = headers.get(_SESSION)

        async def receive_and_keep() -> Message:
            message = await receive()
            body.extend(message.get("body", b""))
            return message

        async def send_with_session(message: Message) -> None:
            # Only the older protocol's handshake comes without a version.
            opens = not session and "mcp-protocol-version" not in headers
            if opens and message["type"] == "http.response.start":
                MutableHeaders(scope=message)[_SESSION] = new_id()
            await send(message)

        transport = StreamableHTTPSessionManager(server_for(self._backend, session), stateless=True)
        async with transport.run():
            await transport.handle_request(scope, receive_and_keep, send_with_session)
        if session:
            await self._heed_cancellation(session, body)

    async def _heed_cancellation(self, session: str, body: bytearray) -> None:
        with suppress(ValueError, Refusal, *BUS_FAULTS):
            match from_json(body):
                case {"method": "notifications/cancelled", "params": {"requestId": request_id}}:
                    await self.cancel(case_of(session, request_id))

    @asynccontextmanager
    async def _backend(self) -> AsyncIterator["HttpBackend"]:
        try:
            yield self
        except BUS_FAULTS as fault:
            raise Refusal("unavailable", refusal_for(fault).problem.message) from None

    async def ask(self, request: Request) -> None:
        self.service.check_room_for_stream()
        await self.service.ask(self.caller, request)

    async def events(self, case_id: str) -> AsyncGenerator[Json]:
        closed_at = await self.service.closed_at(self.caller, case_id)
        self.service.check_room_for_stream()
        with self.service.subscription(self.caller) as subscription:
            subscription.subscribe(case_id, closed_at or 0, closed_at)
            async for item in subscription:
                assert isinstance(item, Delivery)
                yield from_json(item.json)
            if subscription.ending == Ending.BAD_KEY:
                raise Refusal("unauthorized", "The API key has been revoked")
        message = f"The wait was cut short, and the case goes on. Call get_case with {case_id}"
        raise Refusal("unavailable", message)

    async def result(self, case_id: str) -> Result:
        return await self.service.result(self.caller, case_id)

    async def cancel(self, case_id: str) -> Result:
        return await self.service.cancel(self.caller, case_id)

    async def councils(self) -> Sequence[Council]:
        return await self.service.bus.councils.all()
