"""Faults of the bus, which pass, and how to sit them out."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import nats.errors
import structlog

T = TypeVar("T")

BUS_FAULTS = (nats.errors.Error, TimeoutError, ConnectionError)


class StaleRead(nats.errors.Error):
    """The server that answered lacks an entry that is known to be stored.

    A leader that was paused or cut off answers for a moment before it learns of its successor.
    """


async def retry_forever(step: Callable[[], Awaitable[T]]) -> T:
    """Repeat a step that is safe to repeat, until the bus lets it through."""
    pause = 0.05
    while True:
        try:
            return await step()
        except BUS_FAULTS as fault:
            structlog.get_logger().warning("waiting for the bus", fault=repr(fault))
        await asyncio.sleep(pause)
        pause = min(2 * pause, 2)
