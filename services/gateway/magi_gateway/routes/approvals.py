"""People's answers to what waits for them."""

from typing import Any, TypeVar

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from magi_gateway.application import human_decisions, overruling
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.events import ApprovalResponse, InputResponse
from magi_shared.contract.pending import (
    Decision,
    OverruleRequest,
    PersonsRuling,
    Supplied,
    Unfinished,
)
from magi_shared.contract.result import Result

T = TypeVar("T")

router = APIRouter(prefix="/api/v1", tags=["people"])

_MORE_PEOPLE: dict[int | str, dict[str, Any]] = {
    202: {"model": Unfinished, "description": "It is counted, and more people must approve"}
}


def _or_accepted(answer: T | Unfinished) -> T | Response:
    if isinstance(answer, Unfinished):
        return JSONResponse(answer.model_dump(), 202)
    return answer


@router.post("/approvals/{approval_id}", response_model=ApprovalResponse, responses=_MORE_PEOPLE)
async def approve(
    approval_id: str, decision: Decision, service: TheService, caller: TheCaller
) -> ApprovalResponse | Response:
    """Allow or deny one exact tool call. 409 if it has another answer, or is void."""
    return _or_accepted(await human_decisions.approve(service, caller, approval_id, decision))


@router.post("/inputs/{input_id}")
async def supply(
    input_id: str, supplied: Supplied, service: TheService, caller: TheCaller
) -> InputResponse:
    """Answer an agent's question, or give a browser tool's output. 409 if it has an answer."""
    return await human_decisions.supply(service, caller, input_id, supplied)


@router.post("/cases/{case_id}/ruling", response_model=Result, responses=_MORE_PEOPLE)
async def rule(
    case_id: str, ruling: PersonsRuling, service: TheService, caller: TheCaller
) -> Result | Response:
    """Close a case that waits for a person's ruling. 409 if it does not."""
    return _or_accepted(await human_decisions.rule(service, caller, case_id, ruling))


@router.post("/cases/{case_id}/overruling", response_model=Result, responses=_MORE_PEOPLE)
async def overrule(
    case_id: str, wanted: OverruleRequest, service: TheService, caller: TheCaller
) -> Result | Response:
    """Set a closed ruling aside, if its council allows that. 409 if that has been done."""
    return _or_accepted(await overruling.overrule(service, caller, case_id, wanted))
