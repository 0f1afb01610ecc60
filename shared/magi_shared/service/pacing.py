"""Joins a service's pacers to those of every other service and replica."""

from collections.abc import Awaitable, Callable

from magi_shared.bus import subjects
from magi_shared.bus.broadcast import Broadcast
from magi_shared.models.pacer import Pacers
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


async def shared_pacers(
    bus: Bus, settings: Settings
) -> tuple[Pacers, Callable[[], Awaitable[None]]]:
    """The pacers, and the background task that sends out their news."""
    broadcast = Broadcast(bus.nats, subjects.PACE)
    pacers = Pacers(settings.backoff_s, broadcast.send)
    await broadcast.listen(pacers.hear)
    return pacers, broadcast.keep_sending
