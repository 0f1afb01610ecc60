"""Closed cases as JSON Lines, to carry them from one log to another.

The first line is the case's outcome, with the format's version; the rest are its events.
"""

from pydantic_core import from_json, to_json

from magi_shared.bus import subjects
from magi_shared.bus.streams import FORMAT
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import EVENT
from magi_shared.domain.case_state import Outcome
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus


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
    first, *lines = packed.splitlines()
    head = from_json(first)
    if head["format"] > FORMAT:
        raise Refusal("unavailable", "A case was saved by a later release. Upgrade MAGI")
    outcome = Outcome.model_validate(head["outcome"])
    if await bus.cases.latest_state(outcome.case_id):
        return
    whole_case = subjects.case(outcome.case_id)
    await bus.log.purge(whole_case)
    last: int | None = 0
    for line in lines:
        subject = subjects.of(EVENT.validate_json(line))
        last = await bus.log.append(subject, line, after=last or 0, chain=whole_case)
    await bus.cases.append_state(outcome)
