"""A closed case as a file that `magi replay` can play."""

from collections.abc import AsyncIterator
from importlib.metadata import version
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from magi_gateway.chat.capture import captured
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.errors import Refusal
from magi_shared.contract.recording import Header
from magi_shared.domain.case_state import Claim

router = APIRouter(prefix="/api/v1/cases", tags=["cases"])

_JSON_LINES = "application/x-ndjson"


@router.get(
    "/{case_id}/recording", response_class=Response, responses={200: {"content": {_JSON_LINES: {}}}}
)
async def recording(
    case_id: str,
    service: TheService,
    caller: TheCaller,
    chunks: Annotated[bool, Query(description="Add the AI SDK traffic that was captured")] = False,
) -> Response:
    """A header, and then the case's events. 409 while it is open."""
    _, record = await service.find(caller, case_id)
    if isinstance(record, Claim) or not (closed_at := await service.bus.cases.closed_at(case_id)):
        raise Refusal("conflict", f"Case {case_id} is still open. Record it once it has closed")

    async def lines() -> AsyncIterator[str | bytes]:
        yield Header(case_id=case_id, magi=version("magi-council")).model_dump_json() + "\n"
        async for delivery in service.log_reader.replay(case_id, 0, closed_at):
            yield delivery.json + "\n"
        if chunks:
            async for line in captured(service.bus, case_id):
                yield line + b"\n"

    named = {"Content-Disposition": f'attachment; filename="{case_id}.jsonl"'}
    return StreamingResponse(lines(), media_type=_JSON_LINES, headers=named)
