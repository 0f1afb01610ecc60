"""Who sits on a case."""

from magi_shared.contract.base import Frozen


class Seat(Frozen):
    name: str
    """Unique within a case, and what its votes are signed with."""
    agent: str
    model: str | None = None
    """In place of the agent's own."""
    weight: float = 1
    veto: bool = False


COUNCIL = (
    Seat(name="MELCHIOR-1", agent="MELCHIOR"),
    Seat(name="BALTHASAR-2", agent="BALTHASAR"),
    Seat(name="CASPER-3", agent="CASPER"),
)
CLERK = Seat(name="CLERK", agent="CLERK")
