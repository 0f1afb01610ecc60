"""Faults of the bus, which pass, and how to sit them out."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import nats.errors
import structlog
from nats.aio.client import Client
from nats.js.errors import APIError

T = TypeVar("T")

BUS_FAULTS = (nats.errors.Error, TimeoutError, ConnectionError)
_OVER_MAX_MESSAGE_SIZE = 10054


class StaleRead(nats.errors.Error):
    """The server that answered lacks an entry that is known to be stored.

    A leader that was paused or cut off answers for a moment before it learns of its successor.
    """


def is_too_large(fault: BaseException) -> bool:
    """The one fault of the bus that does not pass: for the server's limit, or for a stream's."""
    refused = isinstance(fault, APIError) and fault.err_code == _OVER_MAX_MESSAGE_SIZE
    return refused or isinstance(fault, nats.errors.MaxPayloadError)


async def retry_forever(step: Callable[[], Awaitable[T]]) -> T:
    """Repeat a step that is safe to repeat, until the bus lets it through."""
    pause = 0.05
    while True:
        try:
            return await step()
        except BUS_FAULTS as fault:
            if is_too_large(fault):
                raise
            structlog.get_logger().warning("waiting for the bus", fault=repr(fault))
        await asyncio.sleep(pause)
        pause = min(2 * pause, 2)


async def until_heard(connection: Client, timeout_s: int = 10) -> None:
    """Wait until the server has handled all that was sent, subscriptions included.

    One flush is not enough: nats-py writes its PING ahead of whatever it still has in its buffer.
    """
    await connection.flush(timeout_s)
    await connection.flush(timeout_s)
