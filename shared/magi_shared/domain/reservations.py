"""What is set aside, out of a daily cap, for the cases that are running. Pure."""

import hashlib
from datetime import datetime

from pydantic import Field

from magi_shared.contract.base import Frozen, now
from magi_shared.domain.case_state import Claim

_PROMPT_BYTES = 4000
"""Stands for what a case costs however short its question is."""
_FIRST_GUESS_USD_PER_BYTE = 1e-5
"""For each seat, until a case like it has shown the price."""
_RECENT_OF_A_KIND, _RECENT = 8, 64


class Paid(Frozen):
    kind: str
    size: int
    usd: float


class Reservation(Paid):
    parent: str | None = None
    ts: datetime = Field(default_factory=now)


class Reservations(Frozen):
    """Of one key, or one person who has signed in."""

    held: dict[str, Reservation] = {}
    """By case id. Some of these cases may have ended since."""
    recent: tuple[Paid, ...] = ()

    def estimate(self, kind: str, size: int) -> float | None:
        """It errs high: that only puts a case off, while erring low would pass the cap."""
        alike = [paid for paid in self.recent if paid.kind == kind]
        return max((paid.usd * max(1, size / paid.size) for paid in alike), default=None)

    def wanted_by(self, claim: Claim, attached_bytes: int) -> Reservation:
        assert claim.request
        kind = kind_of(claim)
        size = _PROMPT_BYTES + len(claim.request.content()) + attached_bytes
        if (usd := self.estimate(kind, size)) is None:
            usd = _FIRST_GUESS_USD_PER_BYTE * size * max(len(claim.seats), 1)
        if claim.mode == "task":
            usd = min(usd, claim.request.budget_usd)
        parent = claim.parent.case_id if claim.parent else None
        return Reservation(kind=kind, size=size, usd=round(usd, 8), parent=parent)

    def allow(self, wanted: Reservation, left_usd: float) -> bool:
        """With nothing else running, one case goes ahead even if it may cost more than is left.

        For a linked case only its siblings count as running, since the others may wait for it.
        """
        if not any(wanted.parent in (None, other.parent) for other in self.held.values()):
            return True
        return sum(other.usd for other in self.held.values()) + wanted.usd <= left_usd

    def holding(self, case_id: str, reservation: Reservation) -> "Reservations":
        return self.model_copy(update={"held": self.held | {case_id: reservation}})

    def released(self, case_id: str, usd: float | None = None) -> "Reservations":
        """`usd` is what the case cost, if it ran to its end."""
        held, recent = dict(self.held), self.recent
        if (gone := held.pop(case_id, None)) and usd is not None:
            alike = [paid for paid in recent if paid.kind == gone.kind][1 - _RECENT_OF_A_KIND :]
            others = [paid for paid in recent if paid.kind != gone.kind]
            recent = (*others, *alike, Paid(kind=gone.kind, size=gone.size, usd=usd))[-_RECENT:]
        return self.model_copy(update={"held": held, "recent": recent})


def kind_of(claim: Claim) -> str:
    """The same for cases that ask the same agents, on the same models, for the same work."""
    request = claim.request
    assert request
    seats = [(seat.agent, request.model_for(seat.agent) or seat.model) for seat in claim.seats]
    work = claim.mode, claim.council.name, claim.council.on_split, bool(request.review)
    return hashlib.sha256(repr((work, seats)).encode()).hexdigest()[:8]
