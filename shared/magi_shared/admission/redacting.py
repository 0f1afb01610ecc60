"""Masking a request's secrets before it is stored, for a council with `redact: [secrets]`."""

import asyncio

from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.request import Request
from magi_shared.decoding import decode
from magi_shared.redaction import mask, mask_json
from magi_shared.stores.attachments import Attachments


async def redacted(request: Request, owner: str, attachments: Attachments) -> Request:
    masked = await asyncio.to_thread(_with_words_masked, request)
    if request.review:  # Its change was masked file by file, before it was sent.
        return masked
    ids = [await _masked_copy(id, owner, attachments) for id in request.attachments]
    return masked.model_copy(update={"attachments": ids})


def _with_words_masked(request: Request) -> Request:
    history = request.conversation_history and [
        said.model_copy(update={"content": mask(said.content)})
        for said in request.conversation_history
    ]
    words = {"question": mask(request.question), "context": mask_json(request.context)}
    return request.model_copy(update=words | {"conversation_history": history})


async def _masked_copy(id: str, owner: str, attachments: Attachments) -> str:
    """The case never holds the upload itself, which is then removed like any that is unused."""
    attached = await attachments.owned(id, owner)
    if not attached.media_type.startswith("text/"):
        message = f"This council masks secrets, and cannot in {quote(attached.name)}. Attach text"
        raise Refusal("invalid_request", message)
    text = await asyncio.to_thread(mask, decode(await attachments.read(attached)))
    return (await attachments.put(owner, attached.name, attached.media_type, text.encode())).id
