"""Putting recordings into an empty log."""

from collections.abc import Sequence

from pydantic_core import to_json

from magi_shared.bus import portable
from magi_shared.bus.connection import Bus
from magi_shared.bus.layout import FORMAT
from magi_shared.contract.recording import Recording
from magi_shared.contract.records import Outcome


async def seed(bus: Bus, recordings: Sequence[Recording]) -> None:
    for recording in recordings:
        opened, closed = recording.opened, recording.closed
        outcome = Outcome(
            case_id=opened.case_id,
            owner=opened.owner,
            conversation_id=opened.conversation_id,
            ts=closed.ts,
            result=closed.data,
        )
        head = {"format": FORMAT, "outcome": outcome}
        await portable.unpack(bus, b"\n".join(map(to_json, [head, *recording.events])))
