"""Labels, calibration policies, and how far a council can be trusted."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, computed_field, model_validator

from magi_shared.contract.base import AnyCase, Frozen, Strict, now
from magi_shared.contract.history import QUESTION_CHARS
from magi_shared.contract.result import Final, Result

Side = Literal["approve", "reject"]
SIDE_OF: dict[str, Side] = {"approved": "approve", "rejected": "reject"}
OTHER_SIDE: dict[Side, Side] = {"approve": "reject", "reject": "approve"}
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
        if not (side := SIDE_OF.get(final.council_verdict or final.verdict)):
            return None
        if final.degraded or final.not_cast:
            return None
        weights = {seat.name: seat.weight for seat in final.council.seats} if final.council else {}
        votes = [(weights.get(vote.agent_name, 1), vote) for vote in final.agent_verdicts]
        behind = [(weight, vote.confidence or 0) for weight, vote in votes if vote.verdict == side]
        return cls(
            agreement=round(sum(w for w, _ in behind) / sum(w for w, _ in votes), 6),
            confidence=round(sum(c for _, c in behind) / len(behind), 6),
        )


class Fit(Frozen):
    """What labelled cases have shown about one council."""

    council_sha256: str = Field(max_length=64)
    max_error: float = Field(gt=0, lt=0.5)
    confidence: float = Field(gt=0, lt=1)
    threshold: Strength = Field(description="The weakest ruling that stands alone")
    cases: int = Field(ge=1, lt=2**31, description="The labelled cases that were tested")
    covered: int = Field(ge=1, description="Those that reached the threshold")
    errors: int = Field(ge=0, description="Those of them that were ruled wrongly")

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
    note: str | None = Field(None, max_length=10_000)

    @model_validator(mode="after")
    def _says_it_once(self) -> Self:
        if (self.right is None) == (self.verdict is None):
            raise ValueError("give either `right` or `verdict`")
        return self


class Label(Frozen):
    """What a person says that a case's verdict should have been."""

    format: int = FORMAT
    case_id: str
    owner: str
    verdict: Side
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
    def of(cls, owner: str, result: Result, **said: object) -> Self:
        assert result.final
        votes = [v.model_copy(update={"reasoning": ""}) for v in result.final.agent_verdicts]
        bare = {"agent_verdicts": votes, "first_votes": None, "summary": "", "reason": None}
        about = {
            "case_id": result.case_id,
            "owner": owner,
            "question": result.question[:QUESTION_CHARS],
            "request_sha256": result.request_sha256,
            "asked": result.timestamp,
            "council": result.final.council.name if result.final.council else "default",
            "final": result.final.model_copy(update=bare),
            "cost_usd": result.usage.cost_usd,
        }
        return cls.model_validate(about | said)

    @computed_field(description="Of the council's own verdict. Null if it had none")  # type: ignore[prop-decorator]
    @property
    def right(self) -> bool | None:
        side = SIDE_OF.get(self.final.council_verdict or self.final.verdict)
        return side and side == self.verdict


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


class Trust(Frozen):
    councils: list[CouncilTrust]
