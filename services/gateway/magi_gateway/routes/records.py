"""Listing, reading and editing the inbox's records."""

from typing import Annotated, Any, Literal, cast

from fastapi import APIRouter, Body, Depends, Query

from magi_gateway.application import inbox
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_gateway.routes.history import each_once
from magi_shared.contract.items import KINDS, AnyItem, Item, Kind
from magi_shared.contract.queries import ItemFilters, ItemPage, ItemSearch

router = APIRouter(prefix="/api/v1/records/{kinds}", tags=["records"])


async def _kind(
    kinds: Literal["inputs", "todos", "features", "bugs", "leads", "projects", "tasks", "notes"],
) -> Kind:
    return cast(Kind, kinds.removesuffix("s"))


TheKind = Annotated[Kind, Depends(_kind)]
Fields = Annotated[dict[str, Any], Body()]


@router.get("", dependencies=[Depends(each_once)])
async def records(
    kind: TheKind, filters: Annotated[ItemFilters, Query()], service: TheService, caller: TheCaller
) -> ItemPage:
    """Those that you may see, newest first. 503 while the recorder is down."""
    if filters.status:
        KINDS[kind].status_named(filters.status)
    search = ItemSearch(**filters.model_dump(), kind=kind)
    return await service.bus.recorder.items(inbox.visible_owner(caller), search)


@router.post("", status_code=201, response_model=AnyItem)
async def create_record(
    kind: TheKind, fields: Fields, service: TheService, caller: TheCaller
) -> Item:
    return await inbox.create(service, caller, kind, fields)


@router.get("/{record_id}", response_model=AnyItem)
async def record(kind: TheKind, record_id: str, service: TheService, caller: TheCaller) -> Item:
    """It comes from the log, so it needs no recorder."""
    return await inbox.find(service, caller, KINDS[kind], record_id)


@router.patch("/{record_id}", response_model=AnyItem)
async def edit_record(
    kind: TheKind, record_id: str, fields: Fields, service: TheService, caller: TheCaller
) -> Item:
    """Change the fields that are given. With `version`, 409 if the record has changed since."""
    return await inbox.edit(service, caller, kind, record_id, fields)


@router.delete("/{record_id}", status_code=204)
async def delete_record(
    kind: TheKind, record_id: str, service: TheService, caller: TheCaller
) -> None:
    """Remove it with all its versions."""
    await inbox.remove(service, caller, kind, record_id)
