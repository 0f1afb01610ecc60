"""Lines for every other process that listens. None is stored, and any may be lost."""

import asyncio
from collections import deque
from collections.abc import Callable

from nats.aio.client import Client
from nats.aio.msg import Msg

_MOST_UNSENT = 1000
_GATHER_S = 0.02


class Broadcast:
    def __init__(self, nats: Client, subject: str) -> None:
        self._nats, self._subject = nats, subject
        self._own = nats.new_inbox()
        self._unsent: deque[bytes] = deque(maxlen=_MOST_UNSENT)
        self._has_unsent = asyncio.Event()

    def send(self, data: bytes) -> None:
        """It never waits. What is sent while NATS is away would be stale, and is dropped."""
        if self._nats.is_connected:
            self._unsent.append(data)
            self._has_unsent.set()

    async def listen(self, hear: Callable[[bytes], None]) -> None:
        async def receive(message: Msg) -> None:
            if message.reply != self._own:
                for line in message.data.splitlines():
                    hear(line)

        await self._nats.subscribe(self._subject, cb=receive)

    async def keep_sending(self) -> None:
        """A line after a quiet spell goes at once, and those that follow it go together."""
        while True:
            await self._has_unsent.wait()
            self._has_unsent.clear()
            lines = b"\n".join(self._unsent)
            self._unsent.clear()
            await self._nats.publish(self._subject, lines, self._own)
            await asyncio.sleep(_GATHER_S)
