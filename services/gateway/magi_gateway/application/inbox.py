"""What a caller can do with the inbox and its records, and to whose."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from typing import Any, TypeVar

from magi_gateway.application.case_service import Office
from magi_gateway.auth.caller import Caller
from magi_shared.contract.errors import Refusal
from magi_shared.contract.items import KINDS, Handed, Input, Item, Kind, Todo
from magi_shared.contract.request import to_request
from magi_shared.domain import inbox
from magi_shared.domain.case_state import Claim
from magi_shared.domain.inbox import CONTROL, Confirmation, Intake, TodoAnswer
from magi_shared.stores.cases import Filed
from magi_shared.stores.items import Kept, not_found

T = TypeVar("T", bound=Item)

_PATIENCE_S = 25
"""Below the 30 s after which clients and proxies tend to give up."""


def reach_of(caller: Caller) -> str | None:
    """Whose things the caller may list. None is everyone's."""
    return None if caller.has("read-all") else caller.owner


async def find(office: Office, caller: Caller, kind: type[T], id: str) -> T:
    name = kind.model_fields["kind"].default
    match await office.bus.items.latest(name, id):
        case Kept(_, item) if isinstance(item, kind) and caller.may_read(item.owner):
            return item
    raise not_found(name, id)


async def take(office: Office, caller: Caller, intake: Intake) -> Input:
    """The input once it is classified, or as it stands when patience runs out."""
    request = to_request({"question": intake.content, "mode": "auto", "case_id": intake.id})
    case_id, _ = await office.ask(caller, request)
    until, pause = time.monotonic() + _PATIENCE_S, 0.01
    while True:
        kept = await office.bus.items.latest("input", case_id)
        match kept or await office.bus.cases.standing(case_id):
            case Kept(_, Input() as item):
                pass
            case Filed(_, Claim() as claim):
                item = inbox.received(claim)
            case _:
                raise Refusal("conflict", f"The input {case_id} was cancelled or deleted")
        if item.status != "classifying" or time.monotonic() > until:
            return item
        await asyncio.sleep(pause := min(1.5 * pause, 0.25))


async def confirm(office: Office, caller: Caller, id: str, word: Confirmation) -> Input:
    item = await find(office, caller, Input, id)
    caller.require_control_of(item.owner)
    table = await office.bus.roster.intents()
    if word.action != "discard":
        await office.draw(caller)

    def said(latest: Input) -> Input:
        revised = inbox.confirmed(latest, word, table, caller.owner)
        if revised.intent == CONTROL and revised.status != "discarded":
            caller.require("admin")
        return revised

    return await office.bus.items.change(item, said)


async def answer(office: Office, caller: Caller, id: str, word: TodoAnswer) -> Todo:
    todo = await find(office, caller, Todo, id)
    caller.require_control_of(todo.owner)
    if word.action in ("approve", "send_back"):
        await office.draw(caller)
    return await office.bus.items.change(todo, lambda t: inbox.answered(t, word, caller.owner))


async def create(office: Office, caller: Caller, kind: Kind, fields: Mapping[str, Any]) -> Item:
    caller.require("ask")
    if kind == "input":
        raise Refusal("invalid_request", "An input is made by POST /api/v1/intake/input")
    of = KINDS[kind]
    written = dict(of.drafted({name: value for name, value in fields.items() if name != "status"}))
    if "status" in fields and kind != "todo":
        written["status"] = of.status_named(fields["status"])
    await _check_room(office, caller)
    while True:
        id = f"{of.prefix}-{secrets.token_hex(4).upper()}"
        item = of(**written, id=id, owner=caller.owner, by=caller.owner)
        await office.bus.items.check_references(item)
        if await office.bus.items.put(item):
            return item


async def edit(
    office: Office, caller: Caller, kind: Kind, id: str, fields: Mapping[str, Any]
) -> Item:
    item = await find(office, caller, KINDS[kind], id)
    caller.require_control_of(item.owner)
    changes = {name: value for name, value in fields.items() if name != "version"}
    await _check_room(office, caller)

    def edited(latest: Item) -> Item:
        if fields.get("version", latest.version) != latest.version:
            message = f"{latest.by} has changed it meanwhile: it is at version {latest.version}"
            raise Refusal("conflict", message)
        if isinstance(latest, Todo) and latest.review and "about" in changes:
            raise Refusal("invalid_request", "'about' of a review cannot be edited")
        return latest.edited(caller.owner, changes) if changes else latest

    return await office.bus.items.change(item, edited)


async def remove(office: Office, caller: Caller, kind: Kind, id: str) -> None:
    item = await find(office, caller, KINDS[kind], id)
    caller.require_control_of(item.owner)
    if isinstance(item, Handed) and item.handed_as and not item.outcome:
        raise Refusal("conflict", f"Its case {item.handed_as} is still open. Cancel it first")
    await office.bus.items.remove(item)


async def _check_room(office: Office, caller: Caller) -> None:
    await office.draw(caller)
    await office.admission.check_room()
