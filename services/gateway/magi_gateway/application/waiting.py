"""The list of what waits for a person."""

import asyncio
from typing import Literal

from magi_gateway.application.case_service import CaseService
from magi_gateway.application.inbox import visible_owner
from magi_gateway.application.standings import standing_of, why_not
from magi_gateway.auth.caller import Caller
from magi_shared.contract.errors import Refusal
from magi_shared.contract.history import MOST_PER_PAGE
from magi_shared.contract.items import Input, Todo
from magi_shared.contract.pending import Kind, Pending
from magi_shared.contract.queries import ItemSearch
from magi_shared.contract.waiting import WaitingFilters, WaitingItem, WaitingPage
from magi_shared.domain import waiting
from magi_shared.domain.waiting import Listed
from magi_shared.stores.items import StoredItem
from magi_shared.stores.pending import StoredPending

_WAITS_AS = {"input": "awaiting_confirmation", "todo": "open"}
_RECORDER_PATIENCE_S = 5
"""Approvals expire, and must not wait long for a database that they do not need."""


async def page(service: CaseService, caller: Caller, wanted: WaitingFilters) -> WaitingPage:
    """What blocks and expires comes first."""
    visible, notice = await _all_for(service, caller)
    offered = [each for each in visible if not (wanted.mine and why_not(caller, each.item))]
    found = waiting.page(offered, wanted, len(visible))
    standings = await asyncio.gather(*(standing_of(service, caller, item) for item in found.items))
    items = [i.model_copy(update=dict(s)) for i, s in zip(found.items, standings, strict=True)]
    return found.model_copy(update={"items": items, "notice": notice})


async def most_urgent(service: CaseService, caller: Caller, limit: int) -> list[WaitingItem]:
    """Leaving out routes, which are listed as their inputs."""
    listed = sorted(await service.bus.pending.listed())
    items = (each.item for each in listed if each.item.kind != "route")
    return [item for item in items if caller.may_see(item)][:limit]


async def oldest(
    service: CaseService, caller: Caller, kinds: list[Kind], case_id: str, after: int, limit: int
) -> list[StoredPending]:
    def wanted(pending: Pending) -> bool:
        return pending.kind in kinds and caller.may_see(pending)

    found = []
    async for posted in service.bus.pending.waiting(case_id, after, wanted):
        found.append(posted)
        if len(found) == limit:
            break
    return found


async def _all_for(service: CaseService, caller: Caller) -> tuple[list[Listed], str | None]:
    posted, notice = await service.bus.pending.listed(), None
    try:
        records = await _recorded(service, visible_owner(caller))
    except Refusal as refusal:
        notice = f"Todos are missing, and so are inputs whose work failed. {refusal}"
        routes = (each.item for each in posted if each.item.kind == "route")
        records = await _inputs(service, [r.case_id for r in routes if caller.may_read(r.owner)])
    listed = [each for each in posted if each.item.kind != "route" and caller.may_see(each.item)]
    return listed + [waiting.of_record(r, service.settings.public_url) for r in records], notice


async def _recorded(service: CaseService, owner: str | None) -> list[Input | Todo]:
    async def every(kind: Literal["input", "todo"]) -> list[Input | Todo]:
        found: list[Input | Todo] = []
        search = ItemSearch(kind=kind, status=_WAITS_AS[kind], limit=MOST_PER_PAGE)
        while True:
            answer = await service.bus.recorder.items(owner, search)
            found += (each for each in answer.records if isinstance(each, Input | Todo))
            if not answer.next_cursor:
                return found
            search = search.model_copy(update={"cursor": answer.next_cursor})

    try:
        async with asyncio.timeout(_RECORDER_PATIENCE_S):
            return [*await every("input"), *await every("todo")]
    except TimeoutError:
        raise Refusal("unavailable", "The recorder did not answer in time") from None


async def _inputs(service: CaseService, ids: list[str]) -> list[Input | Todo]:
    """From the log, which needs no recorder."""
    found: list[Input | Todo] = []
    for id in ids:
        match await service.bus.items.latest("input", id):
            case StoredItem(_, Input(status="awaiting_confirmation") as item):
                found.append(item)
    return found
