"""Checking that a running NATS server can write, as far as it lets a client know."""

from collections.abc import AsyncIterator
from contextlib import suppress

from nats.js.errors import NotFoundError

from magi._ops.doctor.findings import Finding, fault
from magi_shared.bus import streams
from magi_shared.bus.disk import Disk
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


async def check_running(bus: Bus, settings: Settings) -> AsyncIterator[Finding]:
    if stuck := await Disk(bus.rpc, settings.embedded_store).check(streams.stream_names()):
        itself = "MAGI restarts its NATS server by itself once there is room"
        mend = itself if settings.embedded_store else "NATS stays stuck until it is restarted"
        yield fault("disk", stuck, mend)
    with suppress(NotFoundError):
        cluster = (await bus.js.stream_info(streams.CASES)).cluster
        if cluster and not cluster.leader:
            yield fault(
                "disk",
                f"{streams.CASES} has no leader: most servers are down, cut off or out of disk",
                "Read each server's /healthz. One whose disk filled needs room, then a restart",
            )
