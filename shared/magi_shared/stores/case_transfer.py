"""Closed cases as JSON Lines, to carry them from one log to another.

The first line is the case's outcome, with the format's version; the rest are its events.
"""

from pydantic_core import to_json

from magi_shared.bus import subjects
from magi_shared.bus.streams import FORMAT
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import EVENT
from magi_shared.domain.case_state import Outcome
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus


class Damaged(Exception):
    """These bytes are not one whole case."""


class _Head(Frozen):
    format: int
    outcome: object = None


async def pack(bus: Bus, case_id: str) -> bytes | None:
    """None unless the case has closed."""
    closed_at = await bus.cases.closed_at(case_id)
    match await bus.cases.latest_state(case_id):
        case StoredState(_, Outcome() as outcome) if closed_at:
            events = bus.log.read(subjects.case(case_id), until=closed_at)
            head = to_json({"format": FORMAT, "outcome": outcome})
            return b"\n".join([head, *[entry.data async for entry in events], b""])
    return None


async def unpack(bus: Bus, packed: bytes) -> None:
    """Safe to repeat. The outcome goes in last, so no service takes the case for live work."""
    outcome, events = _read(packed)
    if await bus.cases.latest_state(outcome.case_id):
        return
    whole_case = subjects.case(outcome.case_id)
    await bus.log.erase(whole_case)
    last: int | None = 0
    for subject, line in events:
        last = await bus.log.append(subject, line, after=last or 0, chain=whole_case)
    await bus.cases.append_state(outcome)


def _read(packed: bytes) -> tuple[Outcome, list[tuple[str, bytes]]]:
    """All of it is checked before any is stored."""
    try:
        first, *lines = packed.splitlines()
        head = _Head.model_validate_json(first)
        if head.format > FORMAT:
            raise Refusal("unavailable", "A case was saved by a later release. Upgrade MAGI")
        outcome = Outcome.model_validate(head.outcome)
        events = [(subjects.of(EVENT.validate_json(line)), line) for line in lines]
    except ValueError:
        raise Damaged from None
    if not events or events[-1][0] != subjects.case(outcome.case_id, "closed"):
        raise Damaged
    return outcome, events
