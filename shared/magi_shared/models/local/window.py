"""Shares one context window, and its slots, between the calls that run side by side."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

SLOTS = 3  # One for each persona.


@dataclass(eq=False)
class Slot:
    number: int
    opening: str = ""
    """Names the start of the prompt that it has read."""
    tokens: int = 0


class SlotPool:
    """llama.cpp fails every running call when together they overflow it, so calls take turns."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._slots = [Slot(number) for number in range(SLOTS)]
        self._idle = list(self._slots)  # The longest idle first.
        self._queue = asyncio.Lock()  # In order of arrival, so that a long call is not starved.
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def hold(self, tokens: int, opening: str = "") -> AsyncIterator[Slot]:
        """Gives an idle slot: one that has read this opening, if there is one."""
        async with self._queue:
            while not self._has_room(tokens):
                self._freed.clear()
                await self._freed.wait()
            slot = next((slot for slot in self._idle if slot.opening == opening), self._idle[0])
            self._idle.remove(slot)
            slot.tokens = tokens
        try:
            yield slot
        finally:
            slot.tokens = 0
            self._idle.append(slot)
            self._freed.set()

    def _has_room(self, tokens: int) -> bool:
        held = sum(slot.tokens for slot in self._slots)
        return bool(self._idle) and (not held or held + tokens <= self.size)
