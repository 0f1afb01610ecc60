"""Putting recordings into an empty log."""

from collections.abc import Sequence

from pydantic_core import to_json

from magi_shared.bus.streams import FORMAT
from magi_shared.contract.recording import Recording
from magi_shared.domain.case_state import Outcome
from magi_shared.stores import case_transfer
from magi_shared.stores.connection import Bus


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
        await case_transfer.unpack(bus, b"\n".join(map(to_json, [head, *recording.events])))
