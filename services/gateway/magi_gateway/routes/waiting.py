"""What waits for a person."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query

from magi_gateway.application import standings, waiting
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import Frozen
from magi_shared.contract.pending import FOR_PEOPLE, Kind, Pending
from magi_shared.contract.request import Id
from magi_shared.contract.waiting import Standings, WaitingFilters, WaitingPage

router = APIRouter(prefix="/api/v1", tags=["people"])


class Approvals(Frozen):
    approvals: list[Pending]
    next_cursor: int | None


@router.get("/waiting")
async def waiting_list(
    wanted: Annotated[WaitingFilters, Query()], service: TheService, caller: TheCaller
) -> WaitingPage:
    """All that waits for a person. What blocks and expires comes first, and audits last."""
    return await waiting.page(service, caller, wanted)


@router.get("/waiting/standings")
async def standings_of(
    id: Annotated[list[str], Query(max_length=100)], service: TheService, caller: TheCaller
) -> Standings:
    """For each id from the list: who has signed it, or who has settled it and how."""
    found = await asyncio.gather(*(standings.find(service, caller, each) for each in id))
    return Standings(standings=found)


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
    found = await waiting.oldest(service, caller, kinds, case_id or "*", cursor, limit)
    more = found[-1].seq if len(found) == limit else None
    return Approvals(approvals=[posted.pending for posted in found], next_cursor=more)
