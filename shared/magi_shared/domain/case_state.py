"""The three states of a case: claimed, decided and deleted.

Each record is written only on top of the one before, so whoever writes first wins. A claim is
filed again, amended, when its case is routed, given its precedents, debated, taken to a later
stage or put to a person.
Records are internal: clients see the events that derive from them.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import Field, SerializerFunctionWrapHandler, TypeAdapter, field_serializer

from magi_shared.contract.base import Frozen, now
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Problem
from magi_shared.contract.events import Answer, CaseOpened, NoResponse, Response, Verdict
from magi_shared.contract.later_keys import unset
from magi_shared.contract.precedents import Consulted
from magi_shared.contract.request import Mode, OpenedRequest, Request, tolerant
from magi_shared.contract.result import Final, Result, Usage, Wait
from magi_shared.contract.seats import CLERK, COUNCIL, Seat
from magi_shared.domain.ledger import LedgerLine
from magi_shared.domain.review.progress import Progress
from magi_shared.domain.stages import first_called

WORKER = "WORKER"

Origin = tuple[Literal["input", "todo"], str]


def page_of(case_id: str, public_url: str) -> str:
    """The case in the console."""
    return f"{public_url.rstrip('/')}/#/cases/{case_id}"


class _State(Frozen):
    case_id: str
    owner: str
    conversation_id: str
    ts: datetime = Field(default_factory=now)


class Link(Frozen):
    """What ties a case to the one whose agent opened it."""

    case_id: str
    agents: tuple[str, ...]
    """Those that the work has passed through, ending with that agent."""
    awaited_as: str | None = None
    """The id under which that agent waits for the result, if it does."""
    tool_use_id: str


class Route(Frozen):
    """Where an `auto` case went."""

    intent: str
    mode: Literal["judge", "task"]
    agent: str | None = None
    note: str | None = None
    """Shown to the agent beside the request, as material."""
    origin: Origin | None = None
    """The item that the case works for, and that comes back to its owner if the case fails."""


class Claim(_State):
    """A stored request. From here on the case is sure to close."""

    kind: Literal["claim"] = "claim"
    key_id: str | None = None
    daily_usd: float | None = Field(None, exclude_if=unset)
    """The cap of `key_id`, as it was when the case was admitted."""
    request_sha256: str
    request: Annotated[Request, tolerant(Request)] | None
    refusal: Problem | None = None
    """Stands in place of the request, for a sender who cannot be answered directly."""
    council: Council = Council()
    parent: Link | None = None
    route: Route | None = None
    round: int = 1
    deadline: datetime | None = None
    """In place of the opening's, once a route or a round has started the clock again."""
    waiting: Wait | None = None
    proposed: Final | None = None
    """The ruling that waits for a person, or the round before this one in a debate."""
    spent: Usage = Usage()
    """On routing and on earlier rounds."""
    notice: str | None = None
    needs: frozenset[str] = Field(frozenset(), exclude_if=unset)
    """See `later_keys`."""
    called_later: tuple[str, ...] = Field((), exclude_if=unset)
    """The seats that have been asked since the council's first stage."""
    review: Progress | None = Field(None, exclude_if=unset)
    precedents: Consulted | None = Field(None, exclude_if=unset)
    unwatched: bool = Field(False, exclude_if=unset)
    """The request said `stream: false`."""

    @field_serializer("request", mode="wrap")
    def _shut_out_first_release(self, request: object, dump: SerializerFunctionWrapHandler) -> Any:
        """It knows nothing of `needs`, but leaves alone a case whose request has a strange key."""
        fields = dump(request)
        return fields | {"needs": sorted(self.needs)} if fields and self.needs else fields

    @property
    def background(self) -> bool:
        """Whether it yields to gates and people."""
        return self.mode == "task" or bool(self.request and self.request.background)

    @property
    def mode(self) -> Mode:
        """What the seats do. It is `auto` only until the case is routed."""
        return self.route.mode if self.route else self.request.mode if self.request else "judge"

    @property
    def seats(self) -> tuple[Seat, ...]:
        if not self.request or self.mode == "auto":
            return ()
        if self.mode == "task":
            agent = (self.route or self.request).agent or WORKER
            return (Seat(name=agent, agent=agent),)
        return {"judge": self.council.seats, "chat": COUNCIL, "followup": (CLERK,)}[self.mode]

    @property
    def called(self) -> tuple[Seat, ...]:
        """The seats that have been given work so far."""
        if self.mode != "judge":
            return self.seats
        if self.precedents and self.precedents.ruling:
            return ()
        if self.review:
            return tuple(seat for seat in self.seats if self.review.calls(seat.name))
        names = {*first_called(self.council), *self.called_later}
        return tuple(seat for seat in self.seats if seat.name in names)

    @property
    def origin(self) -> Origin | None:
        if self.route:
            return self.route.origin
        return ("input", self.case_id) if self.mode == "auto" else None

    def amended(self, **changes: object) -> "Claim":
        return self.model_copy(update=changes)

    def put_to_person(
        self, reason: Literal["split", "calibration", "route"], public_url: str, **changes: object
    ) -> "Claim":
        limit = None if reason == "route" else self.council.expires
        url = page_of(self.case_id, public_url)
        wait = Wait(reason=reason, url=url, expires=limit.from_now() if limit else None)
        return self.amended(**changes, waiting=wait)

    def restarted(self, **changes: object) -> "Claim":
        """Amended to give its seats new work, for which they get the whole time again."""
        return self.amended(**changes, waiting=None, deadline=self._deadline_from_now())

    def opened_event(self) -> CaseOpened:
        return CaseOpened(
            case_id=self.case_id,
            request=OpenedRequest.of(self.request) if self.request else None,
            context_is_json=bool(self.request and not isinstance(self.request.context, str | None)),
            conversation_id=self.conversation_id,
            owner=self.owner,
            seats=self.called,
            deadline=self._deadline_from_now(),
            parent_case_id=self.parent.case_id if self.parent else None,
            about=self.request.about if self.request else None,
        )

    def _deadline_from_now(self) -> datetime:
        return now() + timedelta(seconds=self.request.deadline_s if self.request else 0)

    def result_so_far(self, answers: Sequence[Answer] = ()) -> Result:
        """The case as it runs, with the answers that are in."""
        votes = [a.data for a in answers if isinstance(a, Verdict)]
        named = {vote.agent_name: vote for vote in votes if self.council.name == "default"}
        said = {a.agent.lower(): a.content for a in answers if isinstance(a, Response)}
        last_words = (a.content for a in answers if isinstance(a, Response | NoResponse))
        notices = (self.notice, *(a.notice for a in answers))
        return Result(
            case_id=self.case_id,
            conversation_id=self.conversation_id,
            mode=self.mode,
            status="waiting" if self.waiting else "running",
            question=self.request.question if self.request else "",
            request_sha256=self.request_sha256,
            timestamp=self.ts,
            melchior=named.get("MELCHIOR-1"),
            balthasar=named.get("BALTHASAR-2"),
            casper=named.get("CASPER-3"),
            votes=votes,
            responses=said if self.mode == "chat" else None,
            response=None if self.mode == "chat" else next(last_words, None),
            waiting=self.waiting,
            proposed=self.proposed if self.waiting else None,
            notice=" ".join(dict.fromkeys(filter(None, notices))) or None,
            usage=sum((a.usage for a in answers), self.spent),
            council=self.council.name if self.request and self.mode == "judge" else None,
            metadata=self.request.metadata if self.request else {},
        )

    def outcome(self, result: Result) -> "Outcome":
        return Outcome(
            case_id=self.case_id,
            owner=self.owner,
            conversation_id=self.conversation_id,
            key_id=self.key_id,
            paid=bool(self.daily_usd),
            parent=self.parent,
            origin=self.origin,
            result=result.model_copy(update={"waiting": None, "proposed": None}),
        )


class Outcome(_State):
    """How the case ended. A ruling, the deadline and a cancellation compete to write it.

    An overruling files it again, with the same ruling.
    """

    kind: Literal["outcome"] = "outcome"
    key_id: str | None = None
    paid: bool = Field(False, exclude_if=unset)
    """What it spent has been counted against `key_id` already, call by call."""
    parent: Link | None = None
    origin: Origin | None = None
    result: Result
    signed: bool = Field(False, exclude_if=unset)
    """The ruling follows from signatures, which name each of its people."""


class Tombstone(_State):
    """All that stays of a deleted case, so that its id is never used again."""

    kind: Literal["deleted"] = "deleted"
    spent: tuple[LedgerLine, ...] = ()
    by: str | None = None


CaseState = Claim | Outcome | Tombstone

CASE_STATE: TypeAdapter[CaseState] = TypeAdapter(Annotated[CaseState, Field(discriminator="kind")])
