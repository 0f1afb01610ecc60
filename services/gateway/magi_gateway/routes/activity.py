"""What the agents are doing, have done and have cost."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query

from magi_gateway.application.inbox import visible_owner
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_gateway.routes.history import each_once
from magi_shared.contract.base import Frozen
from magi_shared.contract.ledger import Ledger
from magi_shared.contract.queries import (
    ActivityPage,
    AgentStatus,
    HandoffFilters,
    HandoffPage,
    LogFilters,
    Pause,
    Period,
)
from magi_shared.stores.agent_status import statuses

router = APIRouter(prefix="/api/v1", tags=["board"], dependencies=[Depends(each_once)])


class Board(Frozen):
    agents: list[AgentStatus]


class Paused(Frozen):
    agents: list[str]


@router.get("/board")
async def board(service: TheService, caller: TheCaller) -> Board:
    """Each agent's status now."""
    return Board(agents=await statuses(service.bus, visible_owner(caller)))


@router.get("/pauses")
async def pauses(service: TheService, _: TheCaller) -> Paused:
    """The agents that are paused. This needs no recorder."""
    return Paused(agents=sorted(await service.bus.pauses.refresh()))


@router.get("/handoffs")
async def handoffs(
    wanted: Annotated[HandoffFilters, Query()], service: TheService, caller: TheCaller
) -> HandoffPage:
    """Newest first."""
    return await service.bus.recorder.handoffs(visible_owner(caller), wanted)


@router.get("/activity")
async def activity(
    wanted: Annotated[LogFilters, Query()], service: TheService, caller: TheCaller
) -> ActivityPage:
    """Newest first."""
    return await service.bus.recorder.activity(visible_owner(caller), wanted)


@router.get("/spend")
async def spend(
    period: Annotated[Period, Query()], service: TheService, caller: TheCaller
) -> Ledger:
    """Tokens and cost by day (in UTC), agent and model."""
    return await service.bus.recorder.ledger(visible_owner(caller), period)


@router.post("/agents/{name}/pause")
async def pause_agent(name: str, service: TheService, caller: TheCaller) -> Pause:
    """It stops after its current step, and its work waits. This takes the scope `admin`."""
    caller.require("admin")
    return await service.bus.pauses.switch(name, True, caller.owner)


@router.post("/agents/{name}/resume")
async def resume_agent(name: str, service: TheService, caller: TheCaller) -> Pause:
    caller.require("admin")
    return await service.bus.pauses.switch(name, False, caller.owner)
