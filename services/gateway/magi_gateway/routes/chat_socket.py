"""`/api/chat/ws`: the same stream, in the frames of the AI SDK's `WebSocketChatTransport`."""

import asyncio
from contextlib import aclosing, suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

import structlog
from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from fastapi.security.utils import get_authorization_scheme_param
from pydantic import Field

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import STRANGER
from magi_gateway.chat.chunks import encode
from magi_gateway.chat.messages import ChatRequest, Sent
from magi_gateway.chat.response import ChatResponse, CutShort
from magi_gateway.chat.service import ChatService
from magi_gateway.demo.chatting import chat_service_for
from magi_gateway.errors import refusal_for
from magi_gateway.routes.dependencies import TheService, bearer
from magi_gateway.streaming.subscription import Ending, Subscription
from magi_gateway.websocket.session import accept_if_room
from magi_shared import telemetry
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.errors import ErrorBody, Refusal
from magi_shared.contract.request import read_object
from magi_shared.jobs import cancel

router = APIRouter()

_SIGN_IN_S = 10
_NOT_A_FRAME = 1007


class _Frame(Sent):
    type: Literal["send", "resume", "abort"]
    id: str = ""
    headers: dict[str, str] = Field(default_factory=dict)
    body: dict[str, Any] = Field(default_factory=dict)

    def posted(self) -> ChatRequest:
        """As it would have come over HTTP."""
        sent = self.model_extra or {}
        own = {name: sent[name] for name in ("messages", "trigger", "messageId") if name in sent}
        return ChatRequest.read(self.body | own | {"id": self.id})

    def header(self, wanted: str) -> str | None:
        """A browser can put none on the handshake, so the SDK puts them in each frame."""
        return next((value for name, value in self.headers.items() if name.lower() == wanted), None)

    def key(self) -> str | None:
        scheme, secret = get_authorization_scheme_param(self.header("authorization"))
        return secret if scheme.lower() == "bearer" else None


@dataclass
class _Response:
    task: asyncio.Task[None]
    chat_service: ChatService
    asked: str | None
    """The case that an abort cancels. The SDK also aborts a resume just to start another."""


@router.websocket("/api/chat/ws")
async def chat_socket(websocket: WebSocket, service: TheService) -> None:
    with suppress(WebSocketDisconnect):
        if not await accept_if_room(websocket, service):
            return
        # This carries nothing. It counts the socket, and ends on a stop or a revocation.
        with service.subscription(STRANGER) as presence:
            await _Session(websocket, service, presence).run()


class _Session:
    def __init__(self, websocket: WebSocket, service: CaseService, presence: Subscription) -> None:
        self._websocket, self._service, self._presence = websocket, service, presence
        self._responses: dict[str, _Response] = {}

    async def run(self) -> None:
        timer = asyncio.get_running_loop().call_later(_SIGN_IN_S, self._close_if_not_signed_in)
        tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._until_ended())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            timer.cancel()
            await cancel(*tasks, *(response.task for response in self._responses.values()))
        if closing := done.pop().result():
            await self._websocket.close(*closing)

    async def _until_ended(self) -> tuple[int, str] | None:
        await anext(aiter(self._presence), None)
        ending = self._presence.ending or Ending.TRY_AGAIN
        return ending, str(CutShort(ending))

    async def _listen(self) -> tuple[int, str] | None:
        """Frames are served one at a time, so an abort finds the case that its send has opened."""
        while (message := await self._websocket.receive())["type"] == "websocket.receive":
            data = message.get("bytes") or (message.get("text") or "").encode()
            fields = {}
            with suppress(Refusal):
                fields = read_object(data)
            if not isinstance(id := fields.get("requestId"), str) or len(id) > 200:
                return _NOT_A_FRAME, "A frame must be a JSON object with a requestId"
            try:
                await self._obey(id, _Frame.read(fields))
            except Refusal as refusal:
                await self._refuse(id, refusal)
            except BUS_FAULTS as fault:
                await self._refuse(id, refusal_for(fault))
        return None

    async def _obey(self, id: str, frame: _Frame) -> None:
        if frame.type == "abort":
            if response := self._responses.pop(id, None):
                await cancel(response.task)
                if response.asked:
                    await response.chat_service.cancel(response.asked)
            return
        caller = await self._service.api_keys.identify(frame.key() or bearer(self._websocket))
        self._presence.caller = caller
        if id in self._responses:
            raise Refusal("conflict", "That requestId is in use")
        chat_service = chat_service_for(self._service, caller)
        posted = frame.posted() if frame.type == "send" else None
        named = frame.header("magi-case-id")
        if turn := await (
            chat_service.send(posted) if posted else chat_service.resume(frame.id, named)
        ):
            task = asyncio.create_task(self._respond(id, turn, posted))
            self._responses[id] = _Response(task, chat_service, turn.case_id if posted else None)
        else:
            await self._say(id, "no-active")

    async def _respond(self, id: str, turn: ChatResponse, posted: ChatRequest | None) -> None:
        sequence = count()
        try:
            await self._say(id, "start")
            async with aclosing(turn.chunks(posted, "websocket")) as chunks:
                async for chunk in chunks:
                    if chunk:
                        await self._say(id, "chunk", sequence=next(sequence), chunk=chunk)
            await self._say(id, "end")
        except Refusal as refusal:
            await self._refuse(id, refusal)
        except CutShort as cut:
            # The SDK takes a closed socket, and not an error frame, as a reason to resume.
            self._presence.end(cut.ending)
        except BUS_FAULTS:
            self._presence.end(Ending.TRY_AGAIN)
        except Exception:
            # Nobody awaits this task, and the client would wait for ever.
            structlog.get_logger().exception("chat response failed")
            await self._say(id, "error", errorText="An unexpected fault. See the gateway's log")
        finally:
            self._responses.pop(id, None)

    async def _refuse(self, id: str, refusal: Refusal) -> None:
        """In the words that the SDK makes of a refusal over HTTP: its body."""
        telemetry.REFUSALS.labels(refusal.code).inc()
        await self._say(id, "error", errorText=ErrorBody(error=refusal.problem).model_dump_json())

    async def _say(self, id: str, kind: str, **fields: object) -> None:
        # A client that has gone is noticed by `_listen`, which ends every response.
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._websocket.send_text(encode({"type": kind, "requestId": id, **fields}))

    def _close_if_not_signed_in(self) -> None:
        if self._presence.caller is STRANGER and self._service.api_keys.required:
            self._presence.end(Ending.BAD_KEY)
