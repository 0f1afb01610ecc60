"""What waits for a person, and their answers."""

from typing import Annotated

from fastapi import APIRouter, Query

from magi_gateway.application import human_decisions
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import Frozen
from magi_shared.contract.events import ApprovalResponse, InputResponse
from magi_shared.contract.pending import (
    FOR_PEOPLE,
    Decision,
    Kind,
    Pending,
    PersonsRuling,
    Supplied,
)
from magi_shared.contract.request import Id
from magi_shared.contract.result import Result

router = APIRouter(prefix="/api/v1", tags=["people"])


class Approvals(Frozen):
    approvals: list[Pending]
    next_cursor: int | None


@router.get("/approvals")
async def approvals(
    service: TheService,
    caller: TheCaller,
    kind: Annotated[list[Kind] | None, Query()] = None,
    case_id: Id | None = None,
    cursor: Annotated[int, Query(ge=0, lt=2**63)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 100,
) -> Approvals:
    """What waits for a person, oldest first."""
    kinds = kind or list(FOR_PEOPLE)
    found = await human_decisions.waiting_for(service, caller, kinds, case_id or "*", cursor, limit)
    more = found[-1].seq if len(found) == limit else None
    return Approvals(approvals=[posted.pending for posted in found], next_cursor=more)


@router.post("/approvals/{approval_id}")
async def approve(
    approval_id: str, decision: Decision, service: TheService, caller: TheCaller
) -> ApprovalResponse:
    """Allow or deny one exact tool call. 409 if it has been answered, or is void."""
    return await human_decisions.approve(service, caller, approval_id, decision)


@router.post("/inputs/{input_id}")
async def supply(
    input_id: str, supplied: Supplied, service: TheService, caller: TheCaller
) -> InputResponse:
    """Answer an agent's question, or give a browser tool's output. 409 if it has an answer."""
    return await human_decisions.supply(service, caller, input_id, supplied)


@router.post("/cases/{case_id}/ruling")
async def rule(
    case_id: str, ruling: PersonsRuling, service: TheService, caller: TheCaller
) -> Result:
    """Close a case that waits for a person's ruling. 409 if it does not."""
    return await human_decisions.rule(service, caller, case_id, ruling)
