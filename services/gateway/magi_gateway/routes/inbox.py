"""One box for whatever comes in, and one list of what waits for a person."""

import asyncio

from fastapi import APIRouter, Response
from pydantic import Field

from magi_gateway.application import inbox
from magi_gateway.application.waiting import most_urgent
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.contract.inbox import Confirmation, Intake, Intent, TodoAnswer
from magi_shared.contract.items import Handed, Input, Todo
from magi_shared.contract.pending import Pending
from magi_shared.contract.queries import ItemSearch

_MOST_OF_EACH = 100

router = APIRouter(prefix="/api/v1", tags=["inbox"])


class Intents(Frozen):
    intents: list[Intent]


class Inbox(Frozen):
    inputs: list[Input] = []
    todos: list[Todo] = []
    pending: list[Pending]
    more: bool = Field(description="One of the lists is cut short")
    notice: str | None = Field(None, description="Why the inputs and todos are missing")


@router.post(
    "/intake/input", responses={202: {"model": Input, "description": "Not classified yet"}}
)
async def take(intake: Intake, response: Response, service: TheService, caller: TheCaller) -> Input:
    """Have anything classified, and dispatched if the classifier is sure."""
    item = await inbox.take(service, caller, intake)
    response.status_code = 202 if item.status == "classifying" else 200
    return item


@router.post("/intake/{input_id}/confirm")
async def confirm(
    input_id: str, word: Confirmation, service: TheService, caller: TheCaller
) -> Input:
    """Saying it again changes nothing. 409 if something else was said first, but for `reroute`."""
    return await inbox.confirm(service, caller, input_id, word)


@router.post("/todos/{todo_id}/answer")
async def answer(todo_id: str, word: TodoAnswer, service: TheService, caller: TheCaller) -> Todo:
    """Saying it again changes nothing. 409 if something else was said first."""
    return await inbox.answer(service, caller, todo_id, word)


@router.post("/cases/{case_id}/retry", response_model=Input | Todo)
async def retry(case_id: str, service: TheService, caller: TheCaller) -> Handed:
    """Send again the input or todo of a case that failed or was cancelled. 404 if it has none."""
    return await inbox.retry(service, caller, case_id)


@router.get("/intents")
async def intents(service: TheService, _: TheCaller) -> Intents:
    """The routing table."""
    return Intents(intents=list((await service.bus.agents.intents()).values()))


@router.get("/inbox")
async def waiting(service: TheService, caller: TheCaller) -> Inbox:
    """Up to 100 of each sort of thing that waits for you. `/waiting` pages through them all."""
    posted = await most_urgent(service, caller, _MOST_OF_EACH + 1)
    found: dict[str, object] = {"pending": sorted(posted[:_MOST_OF_EACH], key=lambda p: p.ts)}
    more = len(posted) > _MOST_OF_EACH
    recorder, owner = service.bus.recorder, inbox.visible_owner(caller)
    searches = (
        ItemSearch(kind="input", status="awaiting_confirmation", limit=_MOST_OF_EACH),
        ItemSearch(kind="todo", status="open", limit=_MOST_OF_EACH),
    )
    try:
        inputs, todos = await asyncio.gather(*(recorder.items(owner, each) for each in searches))
    except Refusal as refusal:
        found["notice"] = f"Inputs and todos are missing. {refusal}"
    else:
        found |= {"inputs": inputs.records, "todos": todos.records}
        more = more or bool(inputs.next_cursor or todos.next_cursor)
    return Inbox.model_validate(found | {"more": more})
