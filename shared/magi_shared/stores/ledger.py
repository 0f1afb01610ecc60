"""What a case has spent, read from its events."""

from collections.abc import Sequence

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.events import EVENT
from magi_shared.domain.ledger import Line, booked


async def spent_on(log: Log, case_id: str) -> tuple[Line, ...]:
    """For its tombstone: the ledger outlives the case, and must come through a rebuild."""
    lines: Sequence[Line] = ()
    for step in ("cost", "answer"):
        async for entry in log.read(subjects.seat(case_id, "*", "*", step)):
            lines = booked(lines, EVENT.validate_json(entry.data))
    return tuple(lines)
