"""Every failure over HTTP takes one shape: `{"error": {"code", "message"}}`."""

import asyncio
from contextlib import suppress

import structlog
from fastapi.exceptions import RequestValidationError
from nats.js.errors import APIError
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import Message, Receive, Scope, Send

from magi_shared import telemetry
from magi_shared.bus.archive.storage import ArchiveFault
from magi_shared.bus.disk import LASTING_SILENCE, Disk, DiskFull
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.bus.streams import stream_names
from magi_shared.contract.errors import ErrorBody, Refusal, RefusalCode, explain
from magi_shared.contract.request import TOO_LARGE

STATUS: dict[RefusalCode, int] = {
    "invalid_request": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "too_large": 413,
    "rate_limited": 429,
    "unavailable": 503,
}

_JSON = (b"content-type", b"application/json")

BUS_DOWN = Refusal(
    "unavailable",
    "NATS did not answer in time, and this may or may not have been stored. "
    f"It is safe to repeat with the same case_id. {LASTING_SILENCE}",
    retry_after_s=1,
)
_ARCHIVE_DOWN = Refusal(
    "unavailable",
    "This needs the archive of closed cases, which cannot be used just now. It is safe to repeat. "
    "On the server, `magi doctor` says what is wrong",
    retry_after_s=5,
)
_OVER_THE_LIMIT = (10002, 10023, 10047)
_STORAGE_LIMIT = DiskFull(
    "NATS has used all the disk that it is allowed. Delete old cases, or raise the server's "
    "max_file_store or the account's limit"
)


def refuse(refusal: Refusal, status: int | None = None) -> JSONResponse:
    telemetry.REFUSALS.labels(refusal.code).inc()
    status = status or STATUS[refusal.code]
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if refusal.retry_after_s:
        headers["Retry-After"] = str(refusal.retry_after_s)
    return JSONResponse(ErrorBody(error=refusal.problem).model_dump(), status, headers)


async def answer(connection: HTTPConnection, error: Exception) -> Response:
    """For a refusal, one of the framework's own errors, or a fault of the bus."""
    match error:
        case Refusal():
            return refuse(error)
        case RequestValidationError():
            return refuse(Refusal("invalid_request", explain(error)))
        case HTTPException(status_code=413):
            return PlainTextResponse(status_code=413)
        case HTTPException(status_code=status):
            code: RefusalCode = "not_found" if status == 404 else "invalid_request"
            return refuse(Refusal(code, error.detail), status)
        case ArchiveFault():
            return refuse(refusal_for(error))
        case APIError(err_code=number) if number in _OVER_THE_LIMIT:
            return refuse(_STORAGE_LIMIT)
    return refuse(await _cause_of_silence(connection.app.state.disk))


def refusal_for(fault: Exception) -> Refusal:
    """For a fault of the bus. Where the archive is, and what its storage said, is only logged."""
    if not isinstance(fault, ArchiveFault):
        return BUS_DOWN
    structlog.get_logger().warning("the archive failed", fault=str(fault))
    return _ARCHIVE_DOWN


async def _cause_of_silence(disk: Disk) -> Refusal:
    """A server that cannot write leaves each write unanswered."""
    with suppress(*BUS_FAULTS):
        async with asyncio.timeout(0.5):
            if fault := await disk.check(stream_names()):
                return DiskFull(fault)
    return BUS_DOWN


def in_our_words(scope: Scope, receive: Receive, send: Send) -> Send:
    """Starlette answers a body over its route's limit in plain text, past every handler."""
    replaced = False

    async def reworded(message: Message) -> None:
        nonlocal replaced
        if message.get("status") == 413 and _JSON not in message["headers"]:
            replaced, mib = True, scope.get(MAX_BODY_SIZE_SCOPE_KEY, 0) >> 20
            words = f"The body is over the limit of {mib} MiB" if mib else TOO_LARGE
            await refuse(Refusal("too_large", words))(scope, receive, send)
        elif not replaced:
            await send(message)

    return reworded
