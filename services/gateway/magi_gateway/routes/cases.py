"""Asking, waiting, following, cancelling and deleting, over HTTP."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from fastapi import Request as HttpRequest
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_gateway.streaming.log_reader import Delivery
from magi_gateway.streaming.subscription import Ending, Subscription
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import CaseClosed
from magi_shared.contract.request import read_fields, to_request
from magi_shared.contract.result import Result
from magi_shared.jobs import cancel as cancel_tasks

router = APIRouter(prefix="/api/v1/cases", tags=["cases"])

_KEEPALIVE_S = 10
_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": {"$ref": "#/components/schemas/Request"}},
        "text/plain": {"schema": {"type": "string", "description": "A question"}},
    },
}


class Accepted(Frozen):
    case_id: str


@router.post(
    "",
    status_code=202,
    responses={200: {"model": Result, "description": "With `wait`: it has closed, or waits"}},
    openapi_extra={"requestBody": _BODY},
)
async def ask(
    http: HttpRequest,
    response: Response,
    service: TheService,
    caller: TheCaller,
    wait: bool = False,
    stream: Annotated[bool, Query(description="As the request's own field")] = True,
) -> Accepted | Result:
    """Store a request. With `wait`, answer with the result once it closes or waits for a person."""
    request = to_request(read_fields(await http.body()) | ({} if stream else {"stream": False}))
    if wait:
        service.check_room_for_stream()
    case_id, after = await service.ask(caller, request)
    response.headers["Location"] = f"{router.prefix}/{case_id}"
    if not wait:
        return Accepted(case_id=case_id)
    response.status_code = 200
    return await _wait(http, service, caller, case_id, after)


@router.get("/{case_id}")
async def result(case_id: str, service: TheService, caller: TheCaller) -> Result:
    """The result so far."""
    return await service.result(caller, case_id)


@router.get(
    "/{case_id}/events",
    response_class=Response,
    responses={200: {"content": {EventSourceResponse.media_type: {}}}},
)
async def events(
    case_id: str,
    service: TheService,
    caller: TheCaller,
    after: Annotated[int, Query(ge=0, lt=2**63)] = 0,
    last_event_id: Annotated[int | None, Header(ge=0, lt=2**63)] = None,
    brief: Annotated[bool, Query(description="Only `waiting` and `case_closed`")] = False,
) -> Response:
    """The case's events past `Last-Event-ID` or `after`, ending with `case_closed`."""
    closed_at = await service.closed_at(caller, case_id)
    service.check_room_for_stream()

    async def stream() -> AsyncIterator[bytes]:
        with service.subscription(caller) as subscription:
            subscription.subscribe(
                case_id, after if last_event_id is None else last_event_id, closed_at
            )
            pulse = asyncio.create_task(_keep_alive(subscription))
            try:
                async for item in subscription:
                    if isinstance(item, str):
                        yield KEEPALIVE_COMMENT
                    elif not brief or item.waits or item.closes:
                        yield format_sse_event(data_str=item.json, id=str(item.seq))
                        if item.closes:
                            return
            finally:
                pulse.cancel()

    return EventSourceResponse(stream(), headers={"X-Accel-Buffering": "no"})


@router.post("/{case_id}/cancel")
async def cancel(case_id: str, service: TheService, caller: TheCaller) -> Result:
    """Stop a case. 409 if it is already decided. Saying it again changes nothing."""
    return await service.cancel(caller, case_id)


@router.delete("/{case_id}", status_code=204)
async def delete(case_id: str, service: TheService, caller: TheCaller) -> None:
    """Remove a closed case from the log and the database. Its id cannot be used again."""
    await service.delete(caller, case_id)


async def _wait(
    http: HttpRequest, service: CaseService, caller: Caller, case_id: str, after: int
) -> Result:
    closed_at = None if after else await service.closed_at(caller, case_id)
    with service.subscription(caller) as subscription:
        subscription.subscribe(case_id, closed_at or after, closed_at)
        hang_up = asyncio.ensure_future(http.receive())
        hang_up.add_done_callback(lambda _: subscription.end(Ending.TRY_AGAIN))
        try:
            async for item in subscription:
                assert isinstance(item, Delivery)
                if item.closes:
                    return CaseClosed.model_validate_json(item.json).data
                if item.waits and (result := await service.result(caller, case_id)).waiting:
                    return result
        finally:
            await cancel_tasks(hang_up)
        if subscription.ending == Ending.BAD_KEY:
            raise Refusal("unauthorized", "The API key has been revoked")
    raise Refusal(
        "unavailable", f"The wait was cut short, and case {case_id} goes on", retry_after_s=1
    )


async def _keep_alive(subscription: Subscription) -> None:
    while True:
        await asyncio.sleep(_KEEPALIVE_S)
        subscription.say("")
