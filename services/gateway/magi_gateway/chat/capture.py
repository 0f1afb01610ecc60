"""The AI SDK traffic of a case, kept on request for its recording. It goes when the case does."""

from collections.abc import AsyncIterator
from typing import Literal

from magi_gateway.chat.chunks import encode
from magi_gateway.chat.messages import ChatRequest
from magi_shared.bus import subjects
from magi_shared.contract.base import now
from magi_shared.stores.connection import Bus

Transport = Literal["sse", "websocket"]

_LONGEST_LINE = 900_000
"""It must fit one NATS message."""


class Capture:
    def __init__(self, bus: Bus, case_id: str, transport: Transport) -> None:
        self._work, self._subject = bus.work, _subject(case_id)
        self._transport = transport
        self._on = False

    async def open(self, posted: ChatRequest | None) -> None:
        """A capture that has begun goes on, since a resume has no body to ask with."""
        self._on = bool(posted and posted.capture) or bool(await self._work.last(self._subject))
        if self._on:
            await self._keep(
                "chat_received", _received(posted) if posted else {"trigger": "resume"}
            )

    async def sent(self, chunk: object) -> None:
        if self._on:
            await self._keep("chat_sent", chunk)

    async def _keep(self, kind: str, content: object) -> None:
        about = {"type": kind, "ts": now(), "transport": self._transport}
        if len(line := encode(about | {"data": content}).encode()) > _LONGEST_LINE:
            line = encode(about | {"data": {"too_large": True}}).encode()
        await self._work.add(self._subject, line)


async def captured(bus: Bus, case_id: str) -> AsyncIterator[bytes]:
    async for entry in bus.work.read(_subject(case_id)):
        yield entry.data


def _subject(case_id: str) -> str:
    return subjects.work(case_id, "chat")


def _received(posted: ChatRequest) -> dict[str, object]:
    """With only the message that it is about, and without the bytes of its files."""
    message = posted.messages[posted.subject].model_dump(by_alias=True, exclude_unset=True)
    for part in message["parts"]:
        if part.get("type") == "file":
            part["url"] = part["url"].partition(",")[0][:200]
    rest = posted.model_dump(by_alias=True, exclude_unset=True, exclude={"messages"})
    return rest | {"messages": [message]}
