"""Votes, the ruling, and the result of a case.

Verdicts and statuses are plain strings, so that a client can read a newer server's result.
"""

from datetime import datetime

from pydantic import Field

from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Problem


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


class Final(Frozen):
    """The ruling."""

    verdict: str = Field(description="approved, rejected or held")
    label: str = Field(description="承認, 否決 or 保留")
    summary: str
    degraded: bool = Field(description="A seat abstained")
    decided_by: str = "council"
    vote_count: VoteCount
    agent_verdicts: list[Vote]


class Result(Frozen):
    """A case as it stands, or as it closed."""

    case_id: str
    conversation_id: str
    mode: str
    status: str = Field(description="running, completed, failed or cancelled")
    error: Problem | None = None
    question: str
    request_sha256: str
    timestamp: datetime = Field(description="When the request was stored")
    melchior: Vote | None = None
    balthasar: Vote | None = None
    casper: Vote | None = None
    final: Final | None = None
    responses: dict[str, str] | None = Field(None, description="In chat mode, by persona")
    response: str | None = Field(None, description="The answer to a follow-up")
    notice: str | None = Field(None, description="A caveat to show with the result")
    usage: Usage = Usage()

    @property
    def approved(self) -> bool:
        """True for a completed case that the council approved, and for nothing else."""
        ruling = self.final.verdict if self.final else None
        return self.status == "completed" and ruling == "approved"


def failed(result: Result, cause: Problem) -> Result:
    return result.model_copy(update={"status": "failed", "error": cause})
