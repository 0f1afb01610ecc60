"""Who sits on a case."""

from pydantic import Field

from magi_shared.contract.base import Frozen
from magi_shared.contract.later_keys import unset


class Seat(Frozen):
    name: str
    """Unique within a case, and what its votes are signed with."""
    agent: str
    model: str | None = None
    """In place of the agent's own."""
    weight: float = 1
    veto: bool = False
    sha256: str | None = Field(
        None, exclude_if=unset, description="In a ruling by stages: of all that the seat is told"
    )


class Stage(Frozen):
    """Seats that are asked together."""

    seats: tuple[str, ...]
    approve_above: float | None = None
    """Above this confidence, their approval stands without the later stages."""


COUNCIL = (
    Seat(name="MELCHIOR-1", agent="MELCHIOR"),
    Seat(name="BALTHASAR-2", agent="BALTHASAR"),
    Seat(name="CASPER-3", agent="CASPER"),
)
CLERK = Seat(name="CLERK", agent="CLERK")
