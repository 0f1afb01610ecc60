"""What a case has spent, read from its events."""

from collections.abc import Sequence

from magi_shared.bus import subjects
from magi_shared.bus.garbage import is_garbage
from magi_shared.bus.log import Log
from magi_shared.contract.events import EVENT
from magi_shared.domain.ledger import LedgerLine, with_event


async def spent_on(log: Log, case_id: str) -> tuple[LedgerLine, ...]:
    """For its tombstone: the ledger outlives the case, and must come through a rebuild."""
    lines: Sequence[LedgerLine] = ()
    for step in ("cost", "answer"):
        async for entry in log.read(subjects.seat(case_id, "*", "*", step)):
            if not is_garbage(entry.data):
                lines = with_event(lines, EVENT.validate_json(entry.data))
    return tuple(lines)
