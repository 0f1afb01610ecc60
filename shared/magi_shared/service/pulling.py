"""A standing pull on a durable consumer, for as many messages as can be started at once.

FastStream takes a round trip for each message, or holds a batch back until it is full. Under load
the first starves a queue, and the second would delay every case.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from nats.aio.client import Client
from nats.aio.msg import Msg
from pydantic_core import to_json

from magi_shared.bus.faults import BUS_FAULTS

_LASTS_S = 1.5
_LOST_AFTER_S = 2
"""A server that restarts forgets a pull without a word."""
_REFUSED_S = 0.2
_EXPIRED = "408"


class Pull:
    def __init__(
        self, nats: Client, stream: str, consumer: str, take: Callable[[Msg], Awaitable[None]]
    ) -> None:
        self._nats, self._take = nats, take
        self._next = f"$JS.API.CONSUMER.MSG.NEXT.{stream}.{consumer}"
        self._inbox, self._number = nats.new_inbox(), 0
        self._due, self._refused, self._ended = 0, False, asyncio.Event()

    async def run(self, room: Callable[[], Awaitable[int]]) -> None:
        """Until cancelled. `room` waits for a free slot, and says how many there are."""
        subscription = await self._nats.subscribe(f"{self._inbox}.*", cb=self._hear)
        try:
            while True:
                await self._pull(await room())
        finally:
            # What is on its way is still taken, to be handed back now and not after the ack wait.
            with suppress(*BUS_FAULTS):
                async with asyncio.timeout(1):
                    await subscription.drain()  # type: ignore[no-untyped-call]

    async def _pull(self, count: int) -> None:
        self._number += 1
        self._due, self._refused = count, not self._nats.is_connected
        self._ended.clear()
        if not self._refused:
            wanted = to_json({"batch": count, "expires": int(_LASTS_S * 1e9)})
            with suppress(*BUS_FAULTS):
                async with asyncio.timeout(_LOST_AFTER_S):
                    await self._nats.publish(self._next, wanted, f"{self._inbox}.{self._number}")
                    await self._ended.wait()
                    if not self._refused:
                        return
        # A queue with no leader refuses each pull at once.
        await asyncio.sleep(_REFUSED_S)

    async def _hear(self, message: Msg) -> None:
        if message.reply:
            self._due -= 1
            await self._take(message)
        elif message.subject == f"{self._inbox}.{self._number}":
            self._due, self._refused = 0, (message.headers or {}).get("Status") != _EXPIRED
        if self._due <= 0:
            self._ended.set()
