"""Reading and clearing a conversation."""

from fastapi import APIRouter

from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Id
from magi_shared.contract.result import Result

router = APIRouter(prefix="/api/v1/conversations", tags=["conversations"])


class Conversation(Frozen):
    conversation_id: str
    turns: list[Result]


@router.get("/{conversation_id}")
async def conversation(
    conversation_id: Id, service: TheService, caller: TheCaller, owner: Id | None = None
) -> Conversation:
    """The turns, oldest first. Each owner has conversations of its own; `owner` reads another's."""
    owner = owner or caller.owner
    turns = []
    if caller.may_read(owner):
        async for turn in service.bus.conversations.turns(owner, conversation_id):
            turns.append(await service.bus.cases.result(turn))
    if not turns:
        raise Refusal("not_found", f"There is no conversation {conversation_id}")
    return Conversation(conversation_id=conversation_id, turns=turns[::-1])


@router.delete("/{conversation_id}", status_code=204)
async def clear(
    conversation_id: Id, service: TheService, caller: TheCaller, owner: Id | None = None
) -> None:
    """Delete the chat and follow-up turns, and empty what the models see. Rulings stay as cases."""
    owner = owner or caller.owner
    caller.require_control_of(owner)
    await service.bus.conversations.clear(owner, conversation_id, by=caller.person)
