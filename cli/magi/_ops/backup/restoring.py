"""Putting a backup into an empty deployment."""

import asyncio
from functools import partial

from nats.js.api import ConsumerConfig, StreamInfo

from magi._ops.backup import archived_cases, snapshots
from magi._ops.backup.backup_file import BackupFile, Manifest, Position, SavedStream
from magi._ops.backup.target import existing_streams
from magi_shared.bus import streams, subjects
from magi_shared.bus.bucket import Bucket
from magi_shared.bus.connected_services import connected_services
from magi_shared.bus.faults import retry_forever
from magi_shared.bus.log import Log
from magi_shared.contract.errors import Refusal
from magi_shared.contract.keys import StoredKey
from magi_shared.domain.case_state import Tombstone
from magi_shared.stores.connection import Bus

_MOVES_CONSUMERS = (2, 14)
_SETTLE_S = 120
_KEYS = f"KV_{streams.KEYS}"
_FILLED_AT_START = (f"KV_{streams.AGENTS}", f"KV_{streams.COUNCILS}", _KEYS, streams.AUDIT)
"""Services register their agents, the councils and the bootstrap key as they start, and a
new key is entered in the audit log."""


async def restore(bus: Bus, backup: BackupFile, manifest: Manifest, replicas: int) -> None:
    found = await existing_streams(bus)
    _require_version(bus, manifest)
    if streams.RESTORING not in found:
        _require_empty(found)
    await _require_stopped(bus, found)
    await archived_cases.take_place(bus, manifest)
    replicas = max([replicas, *(info.config.num_replicas or 1 for info in found.values())])
    keys = Bucket(bus.js, streams.KEYS, StoredKey)
    made_here = await keys.all() if _KEYS in found else []

    # No service starts while this exists, so none can take a part of the backup for the whole.
    if streams.RESTORING not in found:
        await bus.js.add_stream(
            name=streams.RESTORING, subjects=["magi.restoring"], num_replicas=replicas
        )
    for stream in sorted(manifest.streams, key=lambda stream: stream.name != _KEYS):
        if stream.name in found:
            await bus.js.delete_stream(stream.name)
        await _restore_stream(bus, backup, stream, replicas)
        if stream.name == _KEYS:
            await _keep(keys, made_here)
    await archived_cases.restore(bus, backup, manifest)
    for tombstone in manifest.deleted_meanwhile:
        await _delete_again(bus, tombstone)
    await _spend_approvals(bus)
    await bus.js.delete_stream(streams.RESTORING)


def _require_version(bus: Bus, manifest: Manifest) -> None:
    server = bus.nats.connected_server_version
    major, minor = max(_MOVES_CONSUMERS, manifest.nats_version)
    if (server.major, server.minor) < (major, minor):
        raise Refusal(
            "unavailable",
            f"Restoring this backup needs nats-server {major}.{minor} or later, "
            f"and this is {server.major}.{server.minor}",
        )


def _require_empty(found: dict[str, StreamInfo]) -> None:
    for name, info in found.items():
        if info.state.messages and name not in _FILLED_AT_START:
            raise Refusal(
                "conflict",
                f"This deployment is not empty: its stream {name} has messages. "
                "Restore into a new --data-dir, or a NATS server or account with no cases",
            )


async def _require_stopped(bus: Bus, found: dict[str, StreamInfo]) -> None:
    """A running service could accept a case that the restore then wipes out."""
    running = await connected_services(bus.nats)
    if running is None:
        queues = await bus.js.consumers_info(streams.CASES) if streams.CASES in found else []
        names = {queue.name.partition("-")[0] for queue in queues if queue.num_waiting}
    else:
        names = set(running)
    if names:
        raise Refusal(
            "conflict",
            f"Services are running here: {', '.join(sorted(names))}. Stop `magi up`, or every "
            "service but NATS and the database, then restore, and start them again",
        )


async def _restore_stream(bus: Bus, backup: BackupFile, stream: SavedStream, replicas: int) -> None:
    # Where the stream lived in the old cluster means nothing in this one.
    config = stream.config | {"name": stream.name, "num_replicas": replicas, "placement": None}
    with backup.snapshot(stream.name) as snapshot:
        await snapshots.upload(bus.nats, config, stream.state, snapshot)
    while not _is_replicated(await _settled(bus, stream.name)):  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    for position in stream.queues:
        async with asyncio.timeout(_SETTLE_S):
            await retry_forever(partial(_place, bus, stream.name, position))


async def _settled(bus: Bus, stream: str) -> StreamInfo:
    """A cluster does not answer for a stream until it has elected a leader."""
    async with asyncio.timeout(_SETTLE_S):
        return await retry_forever(partial(bus.js.stream_info, stream))


def _is_replicated(info: StreamInfo) -> bool:
    if (wanted := info.config.num_replicas or 1) == 1:
        return True
    followers = (info.cluster.replicas or []) if info.cluster and info.cluster.leader else []
    reachable = [peer for peer in followers if not peer.offline]
    return len(reachable) >= wanted // 2 and all(p.current and not p.lag for p in reachable)


async def _place(bus: Bus, stream: str, position: Position) -> None:
    config = ConsumerConfig.from_response(position.config | {"num_replicas": 0})
    queue = await bus.js.add_consumer(stream, config)
    await bus.js.reset_consumer(stream, queue.name, position.next_seq)


async def _keep(keys: Bucket[StoredKey], made_here: list[StoredKey]) -> None:
    """A key that was made here goes on working, and one revoked on either side stays so."""
    for key in made_here:
        if key.revoked or not await keys.get(key.id):
            await keys.put(key.id, key)


async def _delete_again(bus: Bus, tombstone: Tombstone) -> None:
    filed = await bus.cases.latest_state(tombstone.case_id)
    if not (filed and isinstance(filed.state, Tombstone)):
        await bus.cases.append_state(tombstone, after=filed.seq if filed else 0)
    await bus.cases.purge(tombstone)


async def _spend_approvals(bus: Bus) -> None:
    """A call that was approved may have run after the backup, so it is reported as unknown."""
    async for reply in Log(bus.rpc).read(subjects.cue("*", "reply.*")):
        case_id, token = subjects.case_id_in(reply.subject), reply.subject.rpartition(".")[2]
        if await bus.cases.open_claim(case_id):
            await bus.work.append_retrying(subjects.ran(case_id, token), b"restored")
