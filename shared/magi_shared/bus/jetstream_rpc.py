"""Requests to JetStream, of which a decision makes dozens.

nats-py's own draw two random tokens for each, and build a dataclass of every field in the reply.
"""

import asyncio
from itertools import count
from typing import Any

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import MaxPayloadError, NoRespondersError
from nats.errors import TimeoutError as NoReply
from pydantic_core import from_json

TIMEOUT_S = 3
_NO_RESPONDERS = "503"
_ROOM_FOR_HEADERS = 1024


class JetStreamRpc:
    def __init__(self, nats: Client) -> None:
        self.nats = nats
        self._inbox, self._numbers = nats.new_inbox(), count()
        self._awaited: dict[str, asyncio.Future[Msg | None]] = {}

    async def listen(self) -> None:
        async def hear(reply: Msg) -> None:
            self._settle(reply.subject, reply)

        await self.nats.subscribe(f"{self._inbox}.*", cb=hear)

    async def call(
        self, subject: str, data: bytes = b"", headers: dict[str, str] | None = None
    ) -> Any:
        """The reply's JSON, which may hold an `error`."""
        if headers and len(data) + _ROOM_FOR_HEADERS > self.nats.max_payload:
            # nats-py leaves headers out of its check, and the server would hang up.
            raise MaxPayloadError
        loop, inbox = asyncio.get_running_loop(), f"{self._inbox}.{next(self._numbers)}"
        awaited = self._awaited[inbox] = loop.create_future()
        timer = loop.call_later(TIMEOUT_S, self._settle, inbox, None)
        try:
            await self.nats.publish(subject, data, inbox, headers)
            reply = await awaited
        finally:
            timer.cancel()
            del self._awaited[inbox]
        if not reply:
            raise NoReply
        if reply.headers and reply.headers.get("Status") == _NO_RESPONDERS:
            raise NoRespondersError
        return from_json(reply.data)

    def _settle(self, inbox: str, reply: Msg | None) -> None:
        if (awaited := self._awaited.get(inbox)) and not awaited.done():
            awaited.set_result(reply)
