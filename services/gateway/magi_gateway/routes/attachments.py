"""Files for requests to name in `attachments`."""

from typing import Annotated
from urllib.parse import quote as escape

from fastapi import APIRouter, Query, Request, Response

from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.attachments import MAX_ATTACHMENT_BYTES, Attached
from magi_shared.contract.errors import Refusal

router = APIRouter(prefix="/api/v1/attachments", tags=["attachments"])

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


@router.post(
    "",
    status_code=201,
    max_body_size=MAX_ATTACHMENT_BYTES,
    openapi_extra={"requestBody": {"required": True, "content": _BYTES}},
)
async def upload(
    http: Request,
    service: TheService,
    caller: TheCaller,
    name: Annotated[str, Query(min_length=1, max_length=255)] = "attachment",
) -> Attached:
    """The body is the file: text in UTF-8 or UTF-16, a PDF, or a PNG, JPEG, GIF or WebP image."""
    if http.headers.get("Content-Type", "").lower().startswith("multipart/"):
        message = "Send the file itself as the body, as `curl --data-binary @FILE` does"
        raise Refusal("invalid_request", message)
    return await service.attach(caller, name, await http.body())


@router.get("/{attachment_id}", response_class=Response, responses={200: {"content": _BYTES}})
async def download(attachment_id: str, service: TheService, caller: TheCaller) -> Response:
    attached = await service.attachment(caller, attachment_id)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{escape(attached.name, safe='')}",
        "X-Content-Type-Options": "nosniff",
    }
    data = await service.bus.attachments.read(attached)
    return Response(data, media_type=attached.media_type, headers=headers)


@router.get("/{attachment_id}/details")
async def details(attachment_id: str, service: TheService, caller: TheCaller) -> Attached:
    """Its name, kind and size."""
    return await service.attachment(caller, attachment_id)
