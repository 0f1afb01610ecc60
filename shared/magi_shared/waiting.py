"""A wait that ends by itself."""

import asyncio


async def at_most(seconds: float, event: asyncio.Event) -> None:
    """Wait for the event, and set it when the time is up. A timeout would cost an exception."""
    timer = asyncio.get_running_loop().call_later(seconds, event.set)
    try:
        await event.wait()
    finally:
        timer.cancel()
