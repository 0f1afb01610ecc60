"""Votes, the ruling, and the result of a case.

Verdicts and statuses are plain strings, so that a client can read a newer server's result.
"""

from datetime import datetime
from typing import Literal

from pydantic import Field

from magi_shared.contract.ballots import BallotTerms, find_name, folded
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Problem, Refusal, quote
from magi_shared.contract.findings import Check, Finding, Review
from magi_shared.contract.later_keys import unset
from magi_shared.contract.seats import Seat, Stage

LABELS = {"approved": "承認", "rejected": "否決", "held": "保留", "chosen": "選択"}

Side = Literal["approve", "reject"]
SIDE_OF: dict[str, Side] = {"approved": "approve", "rejected": "reject"}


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


class Score(Frozen):
    """What one seat gave for one criterion of a rubric."""

    score: int
    reason: str


class Vote(Frozen):
    """One seat's vote. A seat that failed abstains, with a null confidence and an `error`."""

    agent_name: str
    verdict: str = Field(description="approve, reject, choose or abstain")
    reasoning: str = Field(description="The deciding point")
    confidence: float | None = Field(ge=0, le=1)
    model: str | None
    error: Problem | None = None
    prompt_sha256: str | None = Field(None, description="Of all that the seat is told but the case")
    analysis: str = Field("", description="The seat's whole review, in Markdown")
    choice: str | None = Field(None, description="The option that it chose")
    scores: dict[str, Score] | None = Field(None, description="On a rubric, by criterion")
    score: float | None = Field(None, description="What its scores come to, from 0 to 1")
    findings: list[Finding] = Field(
        default_factory=list,
        exclude_if=unset,
        description="In a round of a review, as the seat gave them",
    )
    checks: list[Check] = Field(
        default_factory=list, exclude_if=unset, description="Of other seats' findings"
    )

    @property
    def answer(self) -> str:
        """The side that it took: an option, or else its verdict."""
        return self.choice or self.verdict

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


class Makeup(Frozen, BallotTerms):
    """The council exactly as it sat."""

    name: str
    rule: str
    on_split: str
    seats: tuple[Seat, ...]
    stages: tuple[Stage, ...] = Field((), exclude_if=unset)
    sha256: str = Field(description="Of the rule, and of each seat's weight, model and prompt")
    adjusted: tuple[str, ...] = Field(
        (),
        exclude_if=unset,
        description="What the request changed: rule, on_split, ballot or agent_configs",
    )


class Cited(Frozen):
    """A precedent that had a part in a ruling."""

    id: str = Field(description="Its case's id, or `import:` and a hash")
    answer: str
    similarity: float = Field(description="To this case, up to 1")


class Final(Frozen):
    """The ruling."""

    verdict: str = Field(description="approved, rejected, chosen or held")
    label: str = Field(description="承認, 否決, 選択 or 保留")
    summary: str
    degraded: bool = Field(description="A seat abstained")
    decided_by: str = Field("council", description="council, precedent, person or expiry")
    vote_count: VoteCount
    agent_verdicts: list[Vote] = Field(description="Each seat's last vote")
    council: Makeup | None = None
    not_cast: list[str] = Field([], description="The seats that `early` did not wait for")
    rounds: int = 1
    first_votes: list[Vote] | None = Field(None, description="Before a debate")
    changed: list[str] = Field([], description="The seats that a debate brought round")
    by: str | None = Field(None, description="The person who ruled, or the people")
    reason: str | None = Field(None, description="Why they did")
    council_verdict: str | None = Field(None, description="What the council would have ruled")
    not_asked: list[str] = Field([], description="The seats of stages that were not needed")
    choice: str | None = Field(None, description="The option that was chosen")
    choice_count: dict[str, int] | None = Field(None, description="Seats, by the option they chose")
    council_choice: str | None = Field(None, description="What the council would have chosen")
    scores: dict[str, float] | None = Field(None, description="On a rubric: each one's median")
    score: float | None = Field(None, description="What those come to, from 0 to 1")
    findings: list[Finding] = Field([], description="Those with a second voice, worst first")
    review: Review | None = Field(None, description="The rest of a code review")
    precedents: list[Cited] = Field(
        default_factory=list,
        exclude_if=unset,
        description="Those that the seats were shown, or that decided",
    )
    without_precedents: bool = Field(
        False, exclude_if=unset, description="The council has them, and they could not be consulted"
    )

    @property
    def split(self) -> bool:
        return len({vote.answer for vote in self.agent_verdicts}) > 1

    @property
    def answer(self) -> str | None:
        """The side that won, as a vote's `answer` names it. None if it was held."""
        return self.choice or SIDE_OF.get(self.verdict)

    @property
    def council_answer(self) -> str | None:
        """The same, whatever a person has ruled since."""
        if not self.council_verdict:
            return self.answer
        return self.council_choice or SIDE_OF.get(self.council_verdict)

    @property
    def options(self) -> list[str]:
        """Empty unless it is a choice."""
        return self.council.option_names if self.council else []

    def read_answer(self, typed: str) -> str:
        """The side that a person's word names, or a refusal that lists those there are."""
        sides = self.options or list(SIDE_OF.values())
        if found := find_name(sides, typed) or (not self.options and SIDE_OF.get(folded(typed))):
            return found
        message = f"{quote(typed)} is no answer to this case. Choose from {', '.join(sides)}"
        raise Refusal("invalid_request", message)

    def other_answer(self) -> str:
        """What it would be if it were wrong, or a refusal if that cannot be told."""
        others = [side for side in self.options or SIDE_OF.values() if side != self.answer]
        if len(others) == 1:
            return others[0]
        why = "There are several other options" if self.answer else "The case was held"
        key = "choice" if self.options else "verdict"
        raise Refusal("invalid_request", f"{why}. Say what its `{key}` should have been")

    def overruled(self, answer: str, by: str, reason: str) -> "Final":
        """A person's ruling, in place of this one."""
        choice = answer if self.options else None
        verdict = "chosen" if choice else "approved" if answer == "approve" else "rejected"
        what = f"{choice} was chosen" if choice else verdict.capitalize()
        said = f"{what} by {by}: {' '.join(reason.split())}"
        return self._replaced(
            verdict, said, choice=choice, decided_by="person", by=by, reason=reason
        )

    def expired(self) -> "Final":
        """Nobody ruled in time. A choice has no answer that refuses, so it is held."""
        verdict = "held" if self.options else "rejected"
        said = f"{verdict.capitalize()}: nobody ruled in time."
        return self._replaced(verdict, said, choice=None, decided_by="expiry")

    def _replaced(self, verdict: str, said: str, **changes: object) -> "Final":
        first = self.decided_by == "council"
        if first or self.decided_by == "precedent":
            changes |= {"council_verdict": self.verdict, "council_choice": self.choice}
        summary = f"{said}\n{'The council' if first else 'Before that'}: {self.summary}"
        ruled = {"verdict": verdict, "label": LABELS[verdict], "summary": summary}
        return self.model_copy(update=ruled | changes)


class Overruling(Frozen):
    """A person has set a closed ruling aside."""

    answer: str = Field(description="approve, reject or an option")
    by: str
    reason: str
    ts: datetime


class Wait(Frozen):
    reason: str = Field(
        description="split, calibration, route, approval, question, browser, paused"
    )
    url: str = Field(description="Where a person can act")
    expires: datetime | None = Field(None, description="When a wait for a ruling ends by itself")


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
    council: str | None = Field(None, description="The name of the one that was asked to vote")
    metadata: dict[str, str] = Field({}, description="As the request gave it")
    overruling: Overruling | None = Field(None, description="It takes the place of `final`")

    @property
    def ruling(self) -> Final | None:
        """What to act on: `final`, or what it was overruled with. None unless it completed."""
        if self.status != "completed" or not self.final:
            return None
        if not (later := self.overruling):
            return self.final
        return self.final.overruled(later.answer, later.by, later.reason)

    @property
    def approved(self) -> bool:
        """True for a completed case whose ruling is an approval, and for nothing else."""
        return bool(self.ruling and self.ruling.verdict == "approved")


def failed(result: Result, cause: Problem) -> Result:
    return result.model_copy(update={"status": "failed", "error": cause})


def voted_final(result: Result) -> Final | None:
    """Its `final`, unless every seat failed. That is `held` too, but nobody ruled anything."""
    final = result.final
    if final and result.status == "failed" and all(vote.error for vote in final.agent_verdicts):
        return None
    return final
