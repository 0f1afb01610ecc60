"""Supplying a task with files, and downloading what agents wrote."""

import asyncio
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response

from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.contract.files import MAX_FILE_BYTES, File, clean
from magi_shared.contract.request import Id
from magi_shared.domain.case_state import Claim
from magi_shared.stores.case_files import CaseFiles

router = APIRouter(prefix="/api/v1/cases/{case_id}/files", tags=["tasks"])

_BYTES = "application/octet-stream"
_RAW: dict[str, Any] = {"content": {_BYTES: {"schema": {"type": "string", "format": "binary"}}}}
_PATIENCE_S = 30
"""`CaseFiles` sits out any outage, which a caller should hear of instead."""


class Files(Frozen):
    files: list[File]


@router.get("")
async def files(
    case_id: str, service: TheService, caller: TheCaller, supplied: bool = False
) -> Files:
    """The latest version of each or, with `supplied`, the latest that a user put in."""
    await service.find(caller, case_id)
    stored = CaseFiles(service.bus, case_id, "*")
    async with asyncio.timeout(_PATIENCE_S):
        found = await (stored.supplied() if supplied else stored.latest())
    return Files(files=sorted(found, key=lambda file: (file.seat or "", file.path)))


@router.get("/{path:path}", response_class=Response, responses={200: _RAW})
async def download(
    case_id: str,
    path: str,
    service: TheService,
    caller: TheCaller,
    version: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
    seat: Id | None = None,
) -> Response:
    """Always as bytes to save: a model wrote them, so no browser may show or run them."""
    await service.find(caller, case_id)
    stored, path = CaseFiles(service.bus, case_id, seat), clean(path)
    async with asyncio.timeout(_PATIENCE_S):
        data = await stored.content(await stored.find(path, version))
    disposition = f"attachment; filename*=UTF-8''{quote(path.rpartition('/')[2])}"
    return Response(data, media_type=_BYTES, headers={"Content-Disposition": disposition})


@router.put("/{path:path}", max_body_size=MAX_FILE_BYTES, openapi_extra={"requestBody": _RAW})
async def upload(
    case_id: str, path: str, request: Request, service: TheService, caller: TheCaller
) -> File:
    """Give an open task a file, or a new version of one."""
    _, record = await service.find(caller, case_id)
    caller.require_control_of(record.owner)
    if not (isinstance(record, Claim) and record.mode == "task"):
        raise Refusal("conflict", f"Only an open task takes files, and case {case_id} is not one")
    await service.use_quota(caller)
    await service.admission.capacity.check_room()
    path, data = clean(path), await request.body()
    async with asyncio.timeout(_PATIENCE_S):
        return await CaseFiles(service.bus, case_id).supply(path, data)
