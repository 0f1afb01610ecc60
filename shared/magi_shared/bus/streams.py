"""What MAGI keeps in JetStream, and the version of that format."""

from contextlib import suppress
from dataclasses import replace

from nats.js import JetStreamContext
from nats.js.api import DiscardPolicy, KeyValueConfig, RePublish, RetentionPolicy, StreamConfig
from nats.js.errors import BucketNotFoundError, NotFoundError

from magi_shared.bus import subjects
from magi_shared.contract.errors import Refusal
from magi_shared.contract.sessions import LONGEST_HOURS

FORMAT = 1
ARCHIVING_FORMAT = 2
"""Of CASES, once cases have moved out of it. An earlier release would decide their ids again."""
HAS_ARCHIVE = "magi.archive"

ASK = "ASK"
CASES = "CASES"
WORK = "WORK"
"""Agents' checkpoints and files, kept apart so that readers of CASES need not skip them."""
SPEND = "SPEND"
RESERVED = "RESERVED"
"""What is set aside, out of each daily cap, for the cases that are running."""
TRUST = "TRUST"
"""Calibration policies, each council's latest screenings, and its versions."""
JOBS = "JOBS"
"""Batches, evaluations and calibrations, with their files and rows."""
AUDIT = "AUDIT"
"""Who did what. Nothing is ever taken out of it."""
RESTORING = "RESTORING"
"""An empty stream that exists while a restore is unfinished."""
AGENTS = "agents"
COUNCILS = "councils"
KEYS = "keys"
SESSIONS = "sessions"
"""It is left out of backups, since a restore would undo sign-outs."""

STREAMS = (
    StreamConfig(
        name=ASK,
        subjects=[subjects.ASK],
        retention=RetentionPolicy.WORK_QUEUE,
        max_msgs=100_000,
        discard=DiscardPolicy.NEW,
    ),
    StreamConfig(
        name=AUDIT, subjects=[subjects.AUDIT], allow_direct=True, deny_delete=True, deny_purge=True
    ),
    StreamConfig(name=JOBS, subjects=[subjects.JOBS], max_msgs_per_subject=1, allow_direct=True),
    # No age or size limit: a subject that the server dropped could be created a second time.
    StreamConfig(
        name=CASES,
        subjects=[
            subjects.CASE_EVENTS,
            subjects.RECORDS,
            subjects.CONVERSATIONS,
            subjects.PENDING,
            subjects.ITEMS,
            subjects.PAUSES,
        ],
        republish=RePublish(src=subjects.CASE_EVENTS, dest=subjects.LIVE_EVENTS),
        allow_direct=True,
    ),
    StreamConfig(name=WORK, subjects=[subjects.WORK], allow_direct=True),
    StreamConfig(
        name=TRUST, subjects=["magi.trust.>"], max_msgs_per_subject=1000, allow_direct=True
    ),
    StreamConfig(
        name=SPEND,
        subjects=[subjects.SPEND],
        allow_msg_counter=True,
        max_msgs_per_subject=1,
        max_age=3 * 86_400,
        duplicate_window=3600,
    ),
    StreamConfig(
        name=RESERVED, subjects=[subjects.RESERVED], max_msgs_per_subject=1, max_age=30 * 86_400
    ),
)
BUCKETS = (AGENTS, COUNCILS, KEYS)


def stream_names() -> list[str]:
    """In the order in which a backup takes them: what refers to a thing comes before it."""
    return [*(stream.name for stream in STREAMS if stream.name), *(f"KV_{b}" for b in BUCKETS)]


async def provision(js: JetStreamContext, replicas: int, *, archiving: bool = False) -> None:
    """Create what is missing. What exists is the operator's, and is left as it is."""
    with suppress(NotFoundError):
        await js.stream_info(RESTORING)
        message = "A restore has not finished. Wait for it, or run `magi restore` again"
        raise Refusal("unavailable", message)
    for config in STREAMS:
        assert config.name
        try:
            found = (await js.stream_info(config.name)).config.metadata or {}
        except NotFoundError:
            marked = {"magi.format": str(FORMAT)}
            await js.add_stream(replace(config, num_replicas=replicas, metadata=marked))
        else:
            _check_format(config.name, found.get("magi.format"))
            require_archive(found, archiving=archiving)
    for bucket in (*BUCKETS, SESSIONS):
        try:
            await js.key_value(bucket)
        except BucketNotFoundError:
            ttl = LONGEST_HOURS * 3600 if bucket == SESSIONS else None
            await js.create_key_value(KeyValueConfig(bucket=bucket, replicas=replicas, ttl=ttl))


def require_archive(metadata: dict[str, str], *, archiving: bool) -> None:
    if HAS_ARCHIVE in metadata and not archiving:
        message = "Closed cases have been moved to an archive. Set MAGI_ARCHIVE_URL to it"
        raise Refusal("unavailable", message)


def latest_format(stream: str) -> int:
    return ARCHIVING_FORMAT if stream == CASES else FORMAT


def _check_format(stream: str, found: str | None) -> None:
    if found is None:
        raise Refusal(
            "unavailable", f"The stream {stream} is not MAGI's. Give MAGI its own NATS account"
        )
    if int(found) > (latest := latest_format(stream)):
        raise Refusal(
            "unavailable",
            f"The stream {stream} is in format {found}, and this release reads up to {latest}. "
            "Upgrade MAGI",
        )
