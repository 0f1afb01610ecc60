"""Who sits on a case."""

from magi_shared.contract.base import Frozen
from magi_shared.contract.request import Mode


class Seat(Frozen):
    name: str
    """Unique within a case, and what its votes are signed with."""
    agent: str


COUNCIL = (
    Seat(name="MELCHIOR-1", agent="MELCHIOR"),
    Seat(name="BALTHASAR-2", agent="BALTHASAR"),
    Seat(name="CASPER-3", agent="CASPER"),
)
CLERK = Seat(name="CLERK", agent="CLERK")


def seats_for(mode: Mode) -> tuple[Seat, ...]:
    return (CLERK,) if mode == "followup" else COUNCIL
