"""Counting votes by a council's rule. Pure."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

from pydantic_core import to_json

from magi_shared.contract.councils import Council
from magi_shared.contract.result import LABELS, Final, Makeup, Vote, VoteCount
from magi_shared.domain.summary import summarise


def decide(council: Council, cast: Mapping[str, str]) -> str:
    """A seat with no vote keeps its place in the count, so a failure never helps either side."""
    weights = Counter[str | None]()
    for seat in council.seats:
        weights[cast.get(seat.name)] += round(Fraction(str(seat.weight)) * 10**9)
    vetoes = [cast.get(s.name) for s in council.seats if s.veto or council.rule == "unanimous"]
    if "reject" in vetoes or 2 * weights["reject"] > weights.total():
        return "rejected"
    cleared = all(verdict == "approve" for verdict in vetoes)
    return "approved" if cleared and 2 * weights["approve"] > weights.total() else "held"


def is_settled(council: Council, votes: Sequence[Vote]) -> bool:
    """Whether it ends in the same way however the other seats vote."""
    cast = _by_seat(votes)
    # The count is monotonic, so the two extremes bound every other way.
    verdicts = {
        decide(council, {seat.name: rest for seat in council.seats} | cast)
        for rest in ("approve", "reject")
    }
    # A held case fails if any seat abstains, which one of the others still might.
    return len(verdicts) == 1 and (verdicts != {"held"} or "abstain" in cast.values())


def count_votes(question: str, council: Council, votes: Sequence[Vote]) -> Final:
    cast = _by_seat(votes)
    sides = Counter(cast.values())
    count = VoteCount(
        approve=sides["approve"],
        reject=sides["reject"],
        abstain=len(votes) - sides["approve"] - sides["reject"],
    )
    verdict = decide(council, cast)
    return Final(
        verdict=verdict,
        label=LABELS[verdict],
        summary=summarise(question, council, verdict, count, votes),
        degraded=count.abstain > 0,
        vote_count=count,
        agent_verdicts=list(votes),
        council=_makeup(council, votes),
        not_cast=[seat.name for seat in council.seats if seat.name not in cast],
    )


def _by_seat(votes: Sequence[Vote]) -> dict[str, str]:
    return {vote.agent_name: vote.verdict for vote in votes}


def _makeup(council: Council, votes: Sequence[Vote]) -> Makeup:
    models = {vote.agent_name: vote.model for vote in votes}
    prompts = {vote.agent_name: vote.prompt_sha256 for vote in votes}
    seats = tuple(s.model_copy(update={"model": models.get(s.name)}) for s in council.seats)
    # Named one by one, so that a field added to a seat later voids no policy.
    exactly = [
        council.rule,
        council.on_split,
        council.rounds if council.on_split == "debate" else 1,
        [[s.name, s.agent, float(s.weight), s.veto, s.model, prompts.get(s.name)] for s in seats],
    ]
    return Makeup(
        name=council.name,
        rule=council.rule,
        on_split=council.on_split,
        seats=seats,
        sha256=hashlib.sha256(to_json(exactly)).hexdigest(),
    )
