"""The plain ballot: approve or reject."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated

from pydantic import BaseModel

from magi_shared.contract.base import AnyCase
from magi_shared.contract.councils import Council
from magi_shared.contract.result import Final, Side, Vote
from magi_shared.contract.seats import Seat
from magi_shared.domain.ballots.kind import (
    Analysis,
    BallotKind,
    Confidence,
    Decision,
    Json,
    Marks,
    Rationale,
    exact,
    must_agree,
    schema_of,
)
from magi_shared.domain.wording import Words


class Ballot(BaseModel):
    analysis: Analysis = ""
    verdict: Annotated[Side, AnyCase]
    rationale: Rationale
    confidence: Confidence


BALLOT_SCHEMA = schema_of(Ballot)
"""Calibration policies are tied to it, so it must never change."""


def decide(council: Council, cast: Mapping[str, str]) -> str:
    """A seat with no vote keeps its place in the count, so a failure never helps either side."""
    weights = defaultdict[str | None, Fraction](Fraction)
    for seat in council.seats:
        weights[cast.get(seat.name)] += exact(seat.weight)
    half, vetoes = sum(weights.values()) / 2, [cast.get(name) for name in must_agree(council)]
    if "reject" in vetoes or weights["reject"] > half:
        return "rejected"
    cleared = all(verdict == "approve" for verdict in vetoes)
    return "approved" if cleared and weights["approve"] > half else "held"


class YesNo(BallotKind):
    prompt, form = "judge", Ballot

    def schema(self, seat: Seat) -> Json:
        return BALLOT_SCHEMA

    def marks(self, ballot: Ballot) -> Marks:
        return Marks(verdict=ballot.verdict)

    def decide(self, votes: Sequence[Vote]) -> Decision:
        return Decision(verdict=decide(self.council, _by_seat(votes)))

    def is_settled(self, votes: Sequence[Vote]) -> bool:
        cast = _by_seat(votes)
        # The count is monotonic, so the two extremes bound every other way.
        verdicts = {
            decide(self.council, {seat.name: rest for seat in self.council.seats} | cast)
            for rest in ("approve", "reject")
        }
        # A held case fails if any seat abstains, which one of the others still might.
        return len(verdicts) == 1 and (verdicts != {"held"} or "abstain" in cast.values())

    def tally_in_words(self, final: Final, words: Words) -> str:
        return words["sides"].format_map(final.vote_count.model_dump())


def _by_seat(votes: Sequence[Vote]) -> dict[str, str]:
    return {vote.agent_name: vote.verdict for vote in votes}
