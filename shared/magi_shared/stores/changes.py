"""The changes that are under review. Each is an attachment, which every round reads again."""

import asyncio
from typing import NamedTuple

from cachetools import TTLCache
from pydantic import ValidationError

from magi_shared.contract.change import Change
from magi_shared.contract.errors import Refusal, explain
from magi_shared.contract.request import Request
from magi_shared.domain.review.material import Part, parts_of
from magi_shared.stores.attachments import Attachments


class InParts(NamedTuple):
    change: Change
    parts: list[Part]


class Changes:
    def __init__(self, attachments: Attachments) -> None:
        self._attachments = attachments
        self._recent: TTLCache[tuple[str, int], InParts] = TTLCache(maxsize=4, ttl=300)
        self._reading = asyncio.Lock()

    async def of(self, request: Request) -> InParts:
        assert request.review
        id, size = key = request.attachments[0], request.review.part_size
        async with self._reading:
            if not (found := self._recent.get(key)):
                if not (attached := await self._attachments.find(id)):
                    raise Refusal("not_found", f"The attachment {id} is gone. Upload it again")
                data = await self._attachments.read(attached)
                found = self._recent[key] = await asyncio.to_thread(_in_parts, data, size)
            return found


def _in_parts(data: bytes, size: int) -> InParts:
    try:
        change = Change.model_validate_json(data)
    except ValidationError as error:
        raise Refusal("invalid_request", f"The attachment is no change: {explain(error)}") from None
    return InParts(change, parts_of(change, size))
