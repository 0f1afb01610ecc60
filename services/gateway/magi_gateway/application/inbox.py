"""What a caller can do with the inbox and its records, and to whose."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any, TypeVar

from magi_gateway.application import feature_reviews
from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.contract.errors import Refusal
from magi_shared.contract.inbox import CONTROL, Confirmation, Intake, TodoAnswer
from magi_shared.contract.items import KINDS, Feature, Handed, Input, Item, Kind, Todo
from magi_shared.contract.request import to_request
from magi_shared.domain import inbox
from magi_shared.domain.case_state import Claim
from magi_shared.stores.cases import StoredState
from magi_shared.stores.items import StoredItem, not_found

T = TypeVar("T", bound=Item)

_PATIENCE_S = 25
"""Below the 30 s after which clients and proxies tend to give up."""


def visible_owner(caller: Caller) -> str | None:
    """Whose things the caller may list. None is everyone's."""
    return None if caller.has("read-all") else caller.owner


async def find(service: CaseService, caller: Caller, kind: type[T], id: str) -> T:
    name = kind.model_fields["kind"].default
    match await service.bus.items.latest(name, id):
        case StoredItem(_, item) if isinstance(item, kind) and caller.may_read(item.owner):
            return item
    raise not_found(name, id)


async def take(service: CaseService, caller: Caller, intake: Intake) -> Input:
    """The input once it is classified, or as it stands when patience runs out."""
    request = to_request({"question": intake.content, "mode": "auto", "case_id": intake.id})
    case_id, _ = await service.ask(caller, request)
    until, pause = time.monotonic() + _PATIENCE_S, 0.01
    while True:
        kept = await service.bus.items.latest("input", case_id)
        match kept or await service.bus.cases.latest_state(case_id):
            case StoredItem(_, Input() as item):
                pass
            case StoredState(_, Claim() as claim):
                item = inbox.received(claim)
            case _:
                raise Refusal("conflict", f"The input {case_id} was cancelled or deleted")
        if item.status != "classifying" or time.monotonic() > until:
            return item
        await asyncio.sleep(pause := min(1.5 * pause, 0.25))


async def confirm(service: CaseService, caller: Caller, id: str, word: Confirmation) -> Input:
    item = await find(service, caller, Input, id)
    caller.require_control_of(item.owner)
    table = await service.bus.agents.intents()
    if word.action != "discard":
        await service.use_quota(caller)

    def said(latest: Input) -> Input:
        revised = inbox.confirmed(latest, word, table, caller.owner)
        if revised.intent == CONTROL and revised.status != "discarded":
            caller.require("admin")
        return revised

    return await service.bus.items.change(item, said)


async def answer(service: CaseService, caller: Caller, id: str, word: TodoAnswer) -> Todo:
    todo = await find(service, caller, Todo, id)
    caller.require_control_of(todo.owner)
    if word.action in ("approve", "send_back"):
        await _check_work(service, caller, todo)
    return await service.bus.items.change(todo, lambda t: inbox.answered(t, word, caller.owner))


async def retry(service: CaseService, caller: Caller, case_id: str) -> Handed:
    """The input or todo that a case worked for, once the case that takes its place is open."""
    _, state = await service.find(caller, case_id)
    if not state.origin:
        raise Refusal("not_found", f"Case {case_id} did not come from the inbox")
    kind, id = state.origin
    item: Handed = await find(service, caller, Input if kind == "input" else Todo, id)
    caller.require_control_of(item.owner)
    if isinstance(state, Claim) or state.result.status == "completed":
        raise Refusal("conflict", f"Case {case_id} has neither failed nor been cancelled")
    *_, then = (v for v in await service.bus.items.versions(item) if v.handed_as == case_id)
    if isinstance(then, Input) and then.intent == CONTROL:
        caller.require("admin")
    await _check_work(service, caller, item)
    item = await service.bus.items.change(item, lambda i: inbox.retried(i, then, caller.owner))
    until = time.monotonic() + _PATIENCE_S
    while item.handed_as and not await service.bus.cases.latest_state(item.handed_as):
        if time.monotonic() > until:
            raise Refusal("unavailable", "It is sent again, but no gatekeeper has taken it up yet")
        await asyncio.sleep(0.05)
        item = await find(service, caller, type(item), id)
    return item


async def create(
    service: CaseService, caller: Caller, kind: Kind, fields: Mapping[str, Any]
) -> Item:
    caller.require("ask")
    if kind == "input":
        raise Refusal("invalid_request", "An input is made by POST /api/v1/intake/input")
    of = KINDS[kind]
    written = dict(of.drafted({name: value for name, value in fields.items() if name != "status"}))
    if "status" in fields and kind != "todo":
        written["status"] = of.status_named(fields["status"])
    await _check_room(service, caller)
    return await service.bus.items.add(of, **written, owner=caller.owner, by=caller.owner)


async def edit(
    service: CaseService, caller: Caller, kind: Kind, id: str, fields: Mapping[str, Any]
) -> Item:
    item = await find(service, caller, KINDS[kind], id)
    caller.require_control_of(item.owner)
    changes = {name: value for name, value in fields.items() if name != "version"}
    await _check_room(service, caller)

    def edited(latest: Item) -> Item:
        if fields.get("version", latest.version) != latest.version:
            message = f"{latest.by} has changed it meanwhile: it is at version {latest.version}"
            raise Refusal("conflict", message)
        if isinstance(latest, Todo) and latest.review and "about" in changes:
            raise Refusal("invalid_request", "'about' of a review cannot be edited")
        return latest.edited(caller.owner, changes) if changes else latest

    revised = await service.bus.items.change(item, edited)
    if isinstance(revised, Feature) and "status" in changes:
        await feature_reviews.follow_status(service.bus, caller, item, revised)
    return revised


async def remove(service: CaseService, caller: Caller, kind: Kind, id: str) -> None:
    item = await find(service, caller, KINDS[kind], id)
    caller.require_control_of(item.owner)
    if isinstance(item, Handed) and item.handed_as and not item.outcome:
        raise Refusal("conflict", f"Its case {item.handed_as} is still open. Cancel it first")
    if isinstance(item, Feature):
        await feature_reviews.withdraw(service.bus, item)
    await service.bus.items.remove(item)


async def _check_work(service: CaseService, caller: Caller, item: Handed) -> None:
    """Before a word that gives an agent work."""
    if isinstance(item, Todo) and item.review and item.status == "open":
        await feature_reviews.require_subject(service.bus, item)
    await service.use_quota(caller)


async def _check_room(service: CaseService, caller: Caller) -> None:
    await service.use_quota(caller)
    await service.admission.capacity.check_room()
