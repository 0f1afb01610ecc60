"""Votes, the ruling, and the result of a case.

Verdicts and statuses are plain strings, so that a client can read a newer server's result.
"""

from datetime import datetime

from pydantic import Field

from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Problem
from magi_shared.contract.seats import Seat

LABELS = {"approved": "承認", "rejected": "否決", "held": "保留"}


class Usage(Frozen):
    """Tokens spent and their price. An unknown price is null, never 0."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        # Spending nothing has no price, and must not make a known price unknown.
        costs = [u.cost_usd for u in (self, other) if u != Usage()]
        known = [cost for cost in costs if cost is not None]
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost_usd=round(sum(known), 8) if known and known == costs else None,
        )


class Vote(Frozen):
    """One seat's vote. A seat that failed abstains, with a null confidence and an `error`."""

    agent_name: str
    verdict: str = Field(description="approve, reject or abstain")
    reasoning: str
    confidence: float | None = Field(ge=0, le=1)
    model: str | None
    error: Problem | None = None
    prompt_sha256: str | None = Field(None, description="Of all that the seat is told but the case")

    @classmethod
    def abstention(cls, agent_name: str, model: str | None, cause: Problem) -> "Vote":
        return cls(
            agent_name=agent_name,
            verdict="abstain",
            reasoning=cause.message,
            confidence=None,
            model=model,
            error=cause,
        )


class VoteCount(Frozen):
    approve: int
    reject: int
    abstain: int


class Makeup(Frozen):
    """The council exactly as it sat."""

    name: str
    rule: str
    on_split: str
    seats: tuple[Seat, ...]
    sha256: str = Field(description="Of the rule, and of each seat's weight, model and prompt")


class Final(Frozen):
    """The ruling."""

    verdict: str = Field(description="approved, rejected or held")
    label: str = Field(description="承認, 否決 or 保留")
    summary: str
    degraded: bool = Field(description="A seat abstained")
    decided_by: str = Field("council", description="council or person")
    vote_count: VoteCount
    agent_verdicts: list[Vote] = Field(description="Each seat's last vote")
    council: Makeup | None = None
    not_cast: list[str] = Field([], description="The seats that `early` did not wait for")
    rounds: int = 1
    first_votes: list[Vote] | None = Field(None, description="Before a debate")
    changed: list[str] = Field([], description="The seats that a debate brought round")
    by: str | None = Field(None, description="The person who ruled")
    reason: str | None = Field(None, description="Why they did")
    council_verdict: str | None = Field(None, description="What the council would have ruled")

    def overruled(self, approve: bool, by: str, reason: str) -> "Final":
        """A person's ruling, where this one was only proposed."""
        verdict = "approved" if approve else "rejected"
        said = f"{verdict.capitalize()} by {by}: {' '.join(reason.split())}"
        ruled = {"verdict": verdict, "label": LABELS[verdict], "council_verdict": self.verdict}
        told = {"summary": f"{said}\nThe council: {self.summary}", "by": by, "reason": reason}
        return self.model_copy(update=ruled | told | {"decided_by": "person"})


class Wait(Frozen):
    reason: str = Field(
        description="split, calibration, route, approval, question, browser, paused"
    )
    url: str = Field(description="Where a person can act")


class Result(Frozen):
    """A case as it stands, or as it closed."""

    case_id: str
    conversation_id: str
    mode: str
    status: str = Field(description="running, waiting, completed, failed or cancelled")
    error: Problem | None = None
    question: str
    request_sha256: str
    timestamp: datetime = Field(description="When the request was stored")
    melchior: Vote | None = None
    balthasar: Vote | None = None
    casper: Vote | None = None
    final: Final | None = None
    responses: dict[str, str] | None = Field(None, description="In chat mode, by persona")
    response: str | None = Field(None, description="The answer to a follow-up or a task")
    votes: list[Vote] = Field([], description="Those that are in, while there is no `final`")
    waiting: Wait | None = None
    proposed: Final | None = Field(None, description="Not a ruling: it waits for a person")
    notice: str | None = Field(None, description="A caveat to show with the result")
    usage: Usage = Usage()

    @property
    def approved(self) -> bool:
        """True for a completed case that was approved, and for nothing else."""
        ruling = self.final.verdict if self.final else None
        return self.status == "completed" and ruling == "approved"


def failed(result: Result, cause: Problem) -> Result:
    return result.model_copy(update={"status": "failed", "error": cause})
