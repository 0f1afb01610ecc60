"""Labels, calibration policies, and how far a council can be trusted."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, computed_field, model_validator

from magi_shared.contract.ballots import Name, Option
from magi_shared.contract.base import AnyCase, Frozen, Strict, now
from magi_shared.contract.history import QUESTION_CHARS
from magi_shared.contract.later_keys import unset
from magi_shared.contract.result import SIDE_OF, Final, Result

Screened = Literal["alone", "withheld", "void"]

FORMAT = 1
AUDIT_RATE = 0.05


class Strength(Frozen):
    """How firmly a council ruled. Agreement counts first, and confidence only breaks ties."""

    agreement: float = Field(ge=0, le=1, description="The share of the weight behind the ruling")
    confidence: float = Field(0, ge=0, le=1, description="The mean that those seats stated")

    @property
    def rank(self) -> tuple[float, float]:
        return self.agreement, self.confidence

    def __str__(self) -> str:
        agreed = "every seat" if self.agreement == 1 else f"{self.agreement:.0%} of the vote"
        return agreed + (f" at confidence {self.confidence:g}" if self.confidence else "")

    @classmethod
    def of(cls, final: Final) -> Self | None:
        """None for a ruling that never stands alone: one that is held, or lacks a seat's vote."""
        weights = {seat.name: seat.weight for seat in final.council.seats} if final.council else {}
        votes = [(weights.get(vote.agent_name, 1), vote) for vote in final.agent_verdicts]
        behind = [
            (w, vote.confidence or 0) for w, vote in votes if vote.answer == final.council_answer
        ]
        if final.degraded or final.not_cast or not behind:
            return None
        return cls(
            agreement=round(sum(w for w, _ in behind) / sum(w for w, _ in votes), 6),
            confidence=round(sum(c for _, c in behind) / len(behind), 6),
        )


class PrecedentRung(Frozen):
    """How close and how agreed precedents must be to decide, and how that did when tested."""

    agreement: float = Field(ge=0, le=1, description="The share of the weight behind the answer")
    similarity: float = Field(ge=-1, le=1, description="Of the nearest precedent")
    held_out: float = Field(gt=0, lt=1, description="The share that tested it, and never decides")
    cases: int = Field(ge=1, lt=2**31)
    covered: int = Field(ge=0, lt=2**31)
    errors: int = Field(ge=0)
    false_approvals: int | None = Field(None, description="Those errors that were approvals")
    to_reject: int | None = Field(None, description="The cases that people had rejected")


class PrecedentFit(Frozen):
    """A council's precedents as they stood when its policy was fitted."""

    terms_sha256: str = Field(max_length=64)
    model: str = Field(max_length=500, description="The one that embedded them")
    until: int = Field(ge=0, lt=2**63, description="Later ones wait for the next calibration")
    count: int = Field(ge=0)
    rung: PrecedentRung | None = Field(None, description="Null if they decide nothing")
    alone: bool = Field(False, description="The seats have no threshold, and never rule alone")


class Fit(Frozen):
    """What labelled cases have shown about one council."""

    council_sha256: str = Field(max_length=64)
    max_error: float = Field(gt=0, lt=0.5)
    confidence: float = Field(gt=0, lt=1)
    threshold: Strength = Field(description="The weakest ruling that stands alone")
    cases: int = Field(ge=1, lt=2**31, description="The labelled cases that were tested")
    covered: int = Field(ge=1, description="Those that reached the threshold")
    errors: int = Field(ge=0, description="Those of them that were ruled wrongly")
    precedents: PrecedentFit | None = Field(
        None, exclude_if=unset, description="The figures above are of the cases that they leave"
    )

    @property
    def rung(self) -> PrecedentRung | None:
        return self.precedents.rung if self.precedents else None

    @property
    def covers_seats(self) -> bool:
        return not (self.precedents and self.precedents.alone)

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if not self.errors <= self.covered <= self.cases:
            raise ValueError("errors, covered and cases must be in rising order")
        return self


class PolicyRequest(Strict):
    fit: Fit | None = Field(description="Null withholds every ruling")
    audit_rate: float = Field(AUDIT_RATE, ge=0, le=1)


class Policy(Frozen):
    format: int = FORMAT
    council: str
    fit: Fit | None
    audit_rate: float
    by: str
    created: datetime = Field(default_factory=now)


class Screening(Frozen):
    """What a policy did with one ruling. It names no case, so deleting one leaves nothing."""

    outcome: Screened
    policy: datetime
    """When that policy was created."""
    by_precedent: bool = Field(False, exclude_if=unset)


class LabelRequest(Strict):
    right: StrictBool | None = Field(None, description="Whether the ruling was right")
    verdict: (
        Annotated[
            Literal["approve", "approved", "reject", "rejected"],
            AnyCase,
            AfterValidator(lambda word: SIDE_OF.get(word, word)),
        ]
        | None
    ) = Field(None, description="Or else: what it should have been")
    choice: Name | None = Field(None, description="Or else, for a choice: the right option")
    note: str | None = Field(None, max_length=10_000)

    @model_validator(mode="after")
    def _says_it_once(self) -> Self:
        if [self.right, self.verdict, self.choice].count(None) != 2:
            raise ValueError("give either `right` or `verdict`, or for a choice `choice`")
        return self


class Label(Frozen):
    """What a person says that a case's verdict should have been."""

    format: int = FORMAT
    case_id: str
    owner: str
    verdict: Literal["approve", "reject", "choose"]
    choice: str | None = None
    source: Literal["audit", "ruling", "volunteered"]
    sampled: bool = Field(description="The case was drawn at random, whatever its votes")
    by: str
    note: str | None = None
    ts: datetime = Field(default_factory=now)
    question: str = Field(description="Its beginning")
    request_sha256: str
    asked: datetime
    council: str
    final: Final = Field(description="The ruling, less its prose")
    cost_usd: float | None = None

    @classmethod
    def of(cls, owner: str, result: Result, answer: str, **said: object) -> Self:
        assert result.final
        chooses = bool(result.final.options)
        about = {
            "verdict": "choose" if chooses else answer,
            "choice": answer if chooses else None,
            "case_id": result.case_id,
            "owner": owner,
            "question": result.question[:QUESTION_CHARS],
            "request_sha256": result.request_sha256,
            "asked": result.timestamp,
            "council": result.final.council.name if result.final.council else "default",
            "final": _without_prose(result.final),
            "cost_usd": result.usage.cost_usd,
        }
        return cls.model_validate(about | said)

    @property
    def answer(self) -> str:
        return self.choice or self.verdict

    @computed_field(description="Of the council's own verdict. Null if it had none")  # type: ignore[prop-decorator]
    @property
    def right(self) -> bool | None:
        return self.final.council_answer == self.answer if self.final.council_answer else None


def _without_prose(final: Final) -> Final:
    silent = {"reasoning": "", "analysis": "", "scores": None}
    votes = [vote.model_copy(update=silent) for vote in final.agent_verdicts]
    names = tuple(Option(name=name) for name in final.options)
    council = final.council and final.council.model_copy(update={"options": names})
    bare = {"agent_verdicts": votes, "first_votes": None, "summary": "", "reason": None}
    return final.model_copy(update=bare | {"council": council, "findings": [], "review": None})


class Labels(Frozen):
    labels: list[Label]
    next_after: int | None = Field(description="Pass it as `after` for the next page")


class Share(Frozen):
    """A proportion, with its 95% interval."""

    count: int
    of: int
    rate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.rate:.1%} ({100 * self.low:.1f}–{100 * self.high:.1f})"


class CouncilTrust(Frozen):
    council: str
    state: str = Field(description="uncalibrated, active, withholding, void or drifting")
    message: str
    policy: Policy | None
    coverage: Share | None = Field(description="Decided alone, of the last 1,000 under the policy")
    error: Share | None = Field(description="Ruled wrongly, of the audited rulings")
    drift: list[str] = Field(description="error, coverage, both or neither")
    labels: int
    sampled_labels: int
    audits_waiting: int
    usable_labels: int = Field(0, description="The sampled ones that a calibration would go by")


class Trust(Frozen):
    councils: list[CouncilTrust]


class DayShares(Frozen):
    """Who decided the cases that were asked on one day, in UTC."""

    day: date
    precedent: int = 0
    council: int = 0
    person: int = 0
    expiry: int = 0
    cost_usd: float | None = Field(None, description="Of the cases whose price is known")
    audited: int = Field(0, description="Rulings that stood alone, were drawn, and have a label")
    wrong: int = Field(0, description="Those of them that were wrong")


class Shares(Frozen):
    days: list[DayShares] = Field(description="Oldest first. A day with no case is left out")


class SharesQuery(Frozen):
    council: str
    owner: str | None
    """Null for every owner's cases. It has no default, so that it cannot be forgotten."""
    since: datetime
