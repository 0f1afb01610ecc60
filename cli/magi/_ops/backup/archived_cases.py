"""The part of a backup that is in the archive: its packs, which are taken after the streams."""

import hashlib

from magi._ops.backup.backup_file import BackupFile, Manifest
from magi_shared.bus import streams, subjects
from magi_shared.bus.archive import keys
from magi_shared.bus.archive.archive import Archive
from magi_shared.bus.archive.link import Mark
from magi_shared.bus.archive.packs import Pack
from magi_shared.bus.log import Log
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import is_id
from magi_shared.stores.connection import Bus


async def save(bus: Bus, file: BackupFile) -> int:
    """Gives the number of packs."""
    metadata = (await bus.js.stream_info(streams.CASES)).config.metadata or {}
    streams.require_archive(metadata, archiving=bus.archive is not None)
    count = 0
    if bus.archive and (archive := await bus.archive.archive()):
        async for data in archive.packs():
            count += 1
            file.add_pack(count, data)
    return count


async def take_place(bus: Bus, manifest: Manifest) -> None:
    """Never the archive that the backup came from, which has gone on without it."""
    if not _has_archive(manifest):
        return
    mend = "Set MAGI_ARCHIVE_URL to a new folder or prefix, and they are restored there"
    if not bus.archive:
        raise Refusal("invalid_request", f"This backup has archived cases. {mend}")
    objects = bus.archive.objects
    if await objects.whose() not in (None, _new_id(manifest)):
        raise Refusal(
            "conflict", f"This backup has archived cases, and {objects.where} is in use. {mend}"
        )
    await objects.begin(_new_id(manifest))


async def restore(bus: Bus, file: BackupFile, manifest: Manifest) -> None:
    """Once the streams are back."""
    await Log(bus.rpc).purge(subjects.ARCHIVE)
    if not (_has_archive(manifest) and bus.archive):
        return
    archive = Archive(bus.archive.objects, _new_id(manifest))
    ends = {stream.name: int(stream.state["last_seq"]) for stream in manifest.streams}
    for number in range(1, manifest.packs + 1):
        await archive.put_pack(number, _as_of(Pack.decoded(file.pack(number)), ends))
    await archive.index_the_rest()
    await bus.archive.provision()
    await bus.archive.shut_out_the_unaware(archive.id)
    await bus.archive.set_mark(Mark(id=archive.id, through=manifest.last_seq), after=0)


def _has_archive(manifest: Manifest) -> bool:
    """The first move may have begun before the snapshot or after it."""
    marked = (streams.HAS_ARCHIVE in (s.config.get("metadata") or {}) for s in manifest.streams)
    return manifest.packs > 0 or any(marked)


def _as_of(pack: Pack, ends: dict[str, int]) -> Pack:
    """Without what came after the snapshots, since those sequences will be given out again."""
    kept = {}
    for key in pack:
        end = ends[streams.WORK if key.startswith("work/") else streams.CASES]
        entries = [entry for entry in pack.entries(key) if entry.seq <= end]
        if not is_id(key) or keys.has_ended(key, entries):
            kept[key] = entries
    return Pack().replacing(kept)


def _new_id(manifest: Manifest) -> str:
    """The same if the restore is run again."""
    return hashlib.sha256(manifest.model_dump_json().encode()).hexdigest()[:32]
