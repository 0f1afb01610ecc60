"""What waits for a person."""

from typing import Annotated

from fastapi import APIRouter, Query

from magi_gateway.application.waiting import waiting_for
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import Frozen
from magi_shared.contract.pending import FOR_PEOPLE, Kind, Pending
from magi_shared.contract.request import Id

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
    found = await waiting_for(service, caller, kinds, case_id or "*", cursor, limit)
    more = found[-1].seq if len(found) == limit else None
    return Approvals(approvals=[posted.pending for posted in found], next_cursor=more)
