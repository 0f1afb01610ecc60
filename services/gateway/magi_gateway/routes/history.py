"""Listing, searching and exporting past cases, and rebuilding the database that lists them."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_gateway.export import FORMATS, Format
from magi_gateway.export.exported import Exported
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract import history
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.history import (
    MOST_PER_PAGE,
    Export,
    Filters,
    Listed,
    Listing,
    Page,
    Progress,
)
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.stores.cases import StoredState

_READ_AT_ONCE = 20
_FILE: dict[int | str, dict[str, Any]] = {
    200: {"content": {form.media_type: {} for form in FORMATS.values()}}
}


class FilteredExport(Filters, Export):
    pass


async def each_once(request: Request) -> None:
    """FastAPI would keep the last, and say nothing."""
    seen = set()
    for name, _ in request.query_params.multi_items():
        if name in seen and name != "metadata":
            raise Refusal("invalid_request", f"{quote(name)} is given twice, and takes one value")
        seen.add(name)


router = APIRouter(prefix="/api/v1", tags=["history"], dependencies=[Depends(each_once)])


@router.get("/cases")
async def cases(
    listing: Annotated[Listing, Query()], service: TheService, caller: TheCaller
) -> Page:
    """The cases that you may see, newest first. 503 while the recorder is down."""
    return await _page(service, caller, listing)


@router.get("/cases/{case_id}/export", response_class=Response, responses=_FILE)
async def export_case(
    case_id: str, wanted: Annotated[Export, Query()], service: TheService, caller: TheCaller
) -> Response:
    """One case as a file. It comes from the log, so it needs no recorder."""
    form = FORMATS[wanted.format]
    result = await _exported(service, await service.result(caller, case_id), wanted)
    return Response(form.one(result), 200, _saved_as(f"magi-{case_id}", form), form.media_type)


@router.get("/export", response_class=Response, responses=_FILE)
async def export_cases(
    wanted: Annotated[FilteredExport, Query()], service: TheService, caller: TheCaller
) -> Response:
    """Every case that passes the filters. A failure midway breaks the connection."""
    listing = Listing(**wanted.model_dump(exclude=set(Export.model_fields)), limit=MOST_PER_PAGE)
    # The first page is asked for now, while a refusal can still be sent.
    results = _results(service, caller, listing, await _page(service, caller, listing))
    form = FORMATS[wanted.format]
    exported = (await _exported(service, result, wanted) async for result in results)
    return StreamingResponse(
        form.many(exported), 200, _saved_as("magi-cases", form), form.media_type
    )


@router.post("/rebuild", status_code=202)
async def rebuild(service: TheService, caller: TheCaller) -> Progress:
    """Empty the database, and fill it again from the log. It takes the scope `admin`."""
    caller.require("admin")
    return await service.bus.recorder.rebuild()


@router.get("/rebuild")
async def progress(service: TheService, caller: TheCaller) -> Progress:
    """How far the database has come."""
    caller.require("admin")
    return await service.bus.recorder.progress()


async def _page(service: CaseService, caller: Caller, listing: Listing) -> Page:
    owner = None if caller.has("read-all") else caller.owner
    return await service.bus.recorder.cases(history.Query(owner=owner, listing=listing))


async def _results(
    service: CaseService, caller: Caller, listing: Listing, page: Page
) -> AsyncIterator[Result]:
    """A case that was deleted since it was listed is left out."""
    log = service.bus.cases
    while True:
        for start in range(0, len(page.cases), _READ_AT_ONCE):
            some = page.cases[start : start + _READ_AT_ONCE]
            for filed in await asyncio.gather(*(log.latest_state(case.case_id) for case in some)):
                match filed:
                    case StoredState(_, Claim() | Outcome() as record) if caller.may_read(
                        record.owner
                    ):
                        yield await log.result(record)
        if not page.next_cursor:
            return
        page = await _page(service, caller, listing.model_copy(update={"cursor": page.next_cursor}))


async def _exported(service: CaseService, result: Result, wanted: Export) -> Exported:
    opened = await service.bus.cases.opened(result.case_id) if wanted.context else None
    context = opened.context if opened else None
    council = Listed.of(result).council
    return Exported(**dict(result) | {"council": council, "context": context})


def _saved_as(name: str, form: Format) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}.{form.suffix}"'}
