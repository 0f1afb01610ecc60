"""The three states of a case: claimed, decided and deleted.

Each record is written only on top of the one before, so whoever writes first wins. They are
internal: clients see the events that derive from them.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from magi_shared.contract.base import Frozen, now
from magi_shared.contract.errors import Problem
from magi_shared.contract.events import Answer, CaseOpened, Response, Verdict
from magi_shared.contract.request import Request
from magi_shared.contract.result import Result, Usage
from magi_shared.contract.seats import Seat, seats_for


class Standing(Frozen):
    case_id: str
    owner: str
    conversation_id: str
    ts: datetime = Field(default_factory=now)


class Claim(Standing):
    """A stored request. From here on the case is sure to close."""

    kind: Literal["claim"] = "claim"
    key_id: str | None = None
    request_sha256: str
    request: Request | None
    refusal: Problem | None = None
    """Stands in place of the request, for a sender who cannot be answered directly."""

    @property
    def seats(self) -> tuple[Seat, ...]:
        return seats_for(self.request.mode) if self.request else ()

    def opening(self) -> CaseOpened:
        return CaseOpened(
            case_id=self.case_id,
            request=self.request,
            conversation_id=self.conversation_id,
            owner=self.owner,
            seats=self.seats,
            deadline=now() + timedelta(seconds=self.request.deadline_s if self.request else 0),
        )

    def so_far(self, answers: Sequence[Answer] = ()) -> Result:
        """The case as it runs, with the answers that are in."""
        mode = self.request.mode if self.request else "judge"
        votes = {a.agent: a.data for a in answers if isinstance(a, Verdict)}
        said = {a.agent.lower(): a.content for a in answers if isinstance(a, Response)}
        return Result(
            case_id=self.case_id,
            conversation_id=self.conversation_id,
            mode=mode,
            status="running",
            question=self.request.question if self.request else "",
            request_sha256=self.request_sha256,
            timestamp=self.ts,
            melchior=votes.get("MELCHIOR"),
            balthasar=votes.get("BALTHASAR"),
            casper=votes.get("CASPER"),
            responses=said if mode == "chat" else None,
            response=next(iter(said.values()), None) if mode == "followup" else None,
            notice=" ".join(dict.fromkeys(a.notice for a in answers if a.notice)) or None,
            usage=sum((a.usage for a in answers), Usage()),
        )

    def ending(self, result: Result) -> "Outcome":
        return Outcome(
            case_id=self.case_id,
            owner=self.owner,
            conversation_id=self.conversation_id,
            key_id=self.key_id,
            result=result,
        )


class Outcome(Standing):
    """How the case ended. A ruling, the deadline and a cancellation compete to write it."""

    kind: Literal["outcome"] = "outcome"
    key_id: str | None = None
    result: Result


class Tombstone(Standing):
    """All that stays of a deleted case, so that its id is never used again."""

    kind: Literal["deleted"] = "deleted"


Record = Claim | Outcome | Tombstone

RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="kind")])
