"""Checking that a running NATS server can write, as far as it lets a client know."""

from collections.abc import AsyncIterator

from magi._ops.doctor.findings import Finding, fault
from magi_shared.bus import streams
from magi_shared.bus.disk import NO_LEADER, Disk
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


async def check_running(bus: Bus, settings: Settings) -> AsyncIterator[Finding]:
    disk = Disk(bus.rpc, settings.embedded_store)
    if stuck := await disk.check(streams.stream_names()):
        itself = "MAGI restarts its NATS server by itself once there is room"
        mend = itself if settings.embedded_store else "NATS stays stuck until it is restarted"
        yield fault("disk", stuck, mend)
    if disk.leaderless:
        mend = "Read each server's /healthz. One whose disk filled needs room, then a restart"
        yield fault("disk", NO_LEADER, mend)
