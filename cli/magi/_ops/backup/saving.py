"""Taking a backup while cases run.

The streams cannot be frozen together, so the order keeps them consistent. Work is written before
it is acknowledged: a queue's position is read before the snapshot of what its work writes, and a
request that has left ASK is in CASES. After a restore some work is done again, and none is lost.
"""

from nats.js.api import DeliverPolicy, RetentionPolicy, StreamInfo

from magi._ops.backup import archived_cases, snapshots
from magi._ops.backup.backup_file import BackupFile, Manifest, Position, SavedStream
from magi._ops.backup.target import existing_streams
from magi_shared.bus import streams, subjects
from magi_shared.contract.errors import Refusal
from magi_shared.domain.case_state import Tombstone
from magi_shared.stores.connection import Bus

_MOVABLE = (DeliverPolicy.ALL, DeliverPolicy.BY_START_SEQUENCE)


async def save(bus: Bus, backup: BackupFile) -> Manifest:
    found = await existing_streams(bus)
    if streams.RESTORING in found:
        raise Refusal("conflict", "A restore has not finished here, so there is nothing to save")
    if streams.CASES not in found:
        raise Refusal("not_found", "MAGI has stored nothing on this NATS server and account")
    began_at = await bus.log.head()
    queues = {name: await _positions(bus, info) for name, info in found.items()}
    saved = []
    for name in found:
        with backup.new_snapshot(name) as snapshot:
            config, state = await snapshots.download(bus.nats, name, snapshot)
        saved.append(SavedStream(name=name, config=config, state=state, queues=queues[name]))
    packs = await archived_cases.save(bus, backup)
    tombstones = bus.log.read(subjects.state("*", "deleted"), began_at)
    version = bus.nats.connected_server_version
    metadata = found[streams.CASES].config.metadata or {}
    manifest = Manifest(
        log_format=streams.ARCHIVING_FORMAT if packs else int(metadata["magi.format"]),
        nats_version=(version.major, version.minor),
        streams=saved,
        packs=packs,
        deleted_meanwhile=[Tombstone.model_validate_json(entry.data) async for entry in tombstones],
    )
    backup.finish(manifest)
    return manifest


async def _positions(bus: Bus, stream: StreamInfo) -> list[Position]:
    """A work queue needs none: it holds only what is still to do."""
    assert stream.config.name
    if stream.config.retention == RetentionPolicy.WORK_QUEUE:
        return []
    return [
        Position(
            config=queue.config.as_dict(),
            next_seq=max(queue.ack_floor.stream_seq + 1, queue.config.opt_start_seq or 1),
        )
        for queue in await bus.js.consumers_info(stream.config.name)
        if queue.ack_floor and queue.config.durable_name and queue.config.deliver_policy in _MOVABLE
    ]
