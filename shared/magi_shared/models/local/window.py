"""Shares one context window between the calls that run side by side."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

SLOTS = 3  # One for each persona.


class Window:
    """llama.cpp fails every running call when together they overflow it, so calls take turns."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._held: list[int] = []
        self._queue = asyncio.Lock()  # In order of arrival, so that a long call is not starved.
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def hold(self, tokens: int) -> AsyncIterator[None]:
        async with self._queue:
            while self._held and (len(self._held) == SLOTS or sum(self._held) + tokens > self.size):
                self._freed.clear()
                await self._freed.wait()
            self._held.append(tokens)
        try:
            yield
        finally:
            self._held.remove(tokens)
            self._freed.set()
