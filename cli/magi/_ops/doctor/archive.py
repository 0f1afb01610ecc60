"""Checking the archive: that it is this log's, and that every replica has it."""

from collections.abc import AsyncIterator
from contextlib import suppress

from nats.js.errors import NotFoundError

from magi._ops.doctor.findings import Finding, fault, ok, warning
from magi_shared.bus import streams
from magi_shared.bus.archive.link import Link
from magi_shared.bus.archive.roll_call import roll_call
from magi_shared.bus.archive.storage import ArchiveFault
from magi_shared.contract.errors import Refusal
from magi_shared.stores.connection import Bus

_SHARE = "Give this command and every service the same MAGI_ARCHIVE_URL, on storage that all share"


async def check(bus: Bus, *, on_the_log: bool) -> AsyncIterator[Finding]:
    """`on_the_log` is false for a scratch bus, with which only the storage can be tried."""
    try:
        if not (link := bus.archive):
            metadata = (await bus.js.stream_info(streams.CASES)).config.metadata or {}
            streams.require_archive(metadata, archiving=False)
            return
        if on_the_log:
            await _require_own(link)
        faults = await roll_call(bus.nats, link.objects)
    except NotFoundError:  # The check of the streams has said so.
        return
    except (ArchiveFault, Refusal) as error:
        faults = [str(error)]
    for detail in faults:
        yield fault("archive", detail, _SHARE)
    if link and not faults:
        users = "Every running service reads" if on_the_log else "MAGI can write to"
        yield ok("archive", f"{users} {link.objects.where}")
        with suppress(ArchiveFault):  # The key may not be allowed to ask.
            if await link.objects.keeps_old_versions():
                detail = "The bucket keeps old versions, so a deleted case stays readable in them"
                yield warning("archive", detail, "Have a lifecycle rule expire noncurrent versions")


async def _require_own(link: Link) -> None:
    found = await link.mark()
    if (found and found.mark.through) or await link.objects.whose():
        await link.objects.head(found.mark.id if found else "")
