"""Sitting out a refusal that will pass, for a sender inside MAGI."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from magi_shared.bus.faults import retry_forever
from magi_shared.contract.errors import Refusal

T = TypeVar("T")


async def when_admitted(admit: Callable[[], Awaitable[T]], patience_s: float) -> T:
    give_up_at = time.monotonic() + patience_s
    while True:
        try:
            return await retry_forever(admit)
        except Refusal as refusal:
            if not refusal.retry_after_s or time.monotonic() > give_up_at:
                raise
            await asyncio.sleep(refusal.retry_after_s)
