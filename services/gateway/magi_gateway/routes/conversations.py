"""Reading and clearing a conversation."""

from fastapi import APIRouter

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Id
from magi_shared.contract.result import Result

router = APIRouter(prefix="/api/v1", tags=["conversations"])


class Conversation(Frozen):
    conversation_id: str
    owner: str
    turns: list[Result]


@router.get("/conversations/{conversation_id}")
async def conversation(
    conversation_id: Id, service: TheService, caller: TheCaller, owner: Id | None = None
) -> Conversation:
    """The turns, oldest first. Each owner has conversations of its own; `owner` reads another's."""
    found = await _read(service, caller, owner or caller.owner, conversation_id)
    if not found.turns:
        raise Refusal("not_found", f"There is no conversation {conversation_id}")
    return found


@router.get("/cases/{case_id}/conversation")
async def conversation_of(case_id: str, service: TheService, caller: TheCaller) -> Conversation:
    """The one that a case was asked in. One who may only decide the case is given no turns."""
    _, state = await service.find(caller, case_id)
    return await _read(service, caller, state.owner, state.conversation_id)


@router.delete("/conversations/{conversation_id}", status_code=204)
async def clear(
    conversation_id: Id, service: TheService, caller: TheCaller, owner: Id | None = None
) -> None:
    """Delete the chat and follow-up turns, and empty what the models see. Other cases stay."""
    owner = owner or caller.owner
    caller.require_control_of(owner)
    await service.bus.conversations.clear(owner, conversation_id, by=caller.person)


async def _read(service: CaseService, caller: Caller, owner: str, id: str) -> Conversation:
    turns = []
    if caller.may_read(owner):
        async for turn in service.bus.conversations.turns(owner, id):
            turns.append(await service.bus.cases.result(turn))
    return Conversation(conversation_id=id, owner=owner, turns=turns[::-1])
