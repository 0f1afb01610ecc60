"""Telling an entry that is not MAGI's from one that a later release wrote."""

import structlog
from pydantic_core import from_json

from magi_shared import telemetry
from magi_shared.bus.log import Entry


def is_garbage(data: bytes) -> bool:
    """In every release an event has a time, a state has a kind, and an item has a format."""
    try:
        fields = from_json(data)
    except ValueError:
        return True
    return not (isinstance(fields, dict) and fields.keys() & {"ts", "kind", "created", "format"})


def passed_over(reader: str, entry: Entry) -> bool:
    """For an entry that could not be read: whether it is garbage, which is then reported."""
    if garbage := is_garbage(entry.data):
        structlog.get_logger().error("unreadable entry", subject=entry.subject, seq=entry.seq)
        telemetry.JOBS.labels(reader, "poison").inc()
    return garbage
