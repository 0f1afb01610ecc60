"""`/api/chat`: the AI SDK's UI message stream, over server-sent events."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, Any

from fastapi import APIRouter, Header, Request, Response
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event

from magi_gateway.chat.chunks import encode
from magi_gateway.chat.messages import MAX_CHAT_BYTES, ChatRequest
from magi_gateway.chat.response import ChatResponse, CutShort
from magi_gateway.demo.chatting import chat_service_for
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_gateway.streaming.subscription import Ending
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import read_object

router = APIRouter(prefix="/api/chat", tags=["chat"], max_body_size=MAX_CHAT_BYTES)

_HEADERS = {"x-vercel-ai-ui-message-stream": "v1", "X-Accel-Buffering": "no"}
_STREAM: dict[int | str, dict[str, Any]] = {200: {"content": {EventSourceResponse.media_type: {}}}}
_BODY = {
    "required": True,
    "description": "What `useChat` sends, with any fields of a request beside it",
    "content": {"application/json": {"schema": {"type": "object"}}},
}


@router.post("", response_class=Response, responses=_STREAM, openapi_extra={"requestBody": _BODY})
async def send(http: Request, service: TheService, caller: TheCaller) -> Response:
    """Answer a user's message, or go on after an approval or a tool's output."""
    posted = ChatRequest.read(read_object(await http.body()))
    return _streamed(await chat_service_for(service, caller).send(posted), posted)


@router.get(
    "/{chat_id:path}/stream",
    response_class=Response,
    responses=_STREAM | {204: {"description": "Nothing is under way"}},
)
async def resume(
    chat_id: str,
    service: TheService,
    caller: TheCaller,
    magi_case_id: Annotated[str | None, Header(description="This case, even if closed")] = None,
) -> Response:
    """The message that is under way, from its start."""
    turn = await chat_service_for(service, caller).resume(chat_id, magi_case_id)
    return _streamed(turn, None) if turn else Response(status_code=204)


@router.delete("/{chat_id:path}/stream", status_code=204)
async def stop(chat_id: str, service: TheService, caller: TheCaller) -> None:
    """Cancel what is under way. Hanging up does not, since a reload looks the same."""
    await chat_service_for(service, caller).stop(chat_id)


def _streamed(turn: ChatResponse, posted: ChatRequest | None) -> Response:
    async def stream() -> AsyncIterator[bytes]:
        try:
            async with aclosing(turn.chunks(posted, "sse")) as chunks:
                async for chunk in chunks:
                    yield format_sse_event(data_str=encode(chunk)) if chunk else KEEPALIVE_COMMENT
        except (CutShort, Refusal) as cause:
            yield _error(cause)
        except BUS_FAULTS:
            yield _error(CutShort(Ending.TRY_AGAIN))
        yield format_sse_event(data_str="[DONE]")

    return EventSourceResponse(stream(), headers=_HEADERS)


def _error(cause: Exception) -> bytes:
    return format_sse_event(data_str=encode({"type": "error", "errorText": str(cause)}))
