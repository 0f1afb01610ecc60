"""A rubric: each criterion is scored, and the weighted whole is held against a pass mark."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from pydantic import BaseModel, StrictInt

from magi_shared.contract.ballots import Criterion, folded
from magi_shared.contract.errors import quote
from magi_shared.contract.result import Final, Score, Vote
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
    middle,
    must_agree,
    schema_of,
)
from magi_shared.domain.wording import Words, described

_WORST, _BEST = 0, 1
"""Places in a criterion's scale."""

Given = Mapping[str, Mapping[str, Score]]
"""By seat, and then by criterion."""


class _Mark(BaseModel):
    reason: str
    score: StrictInt


class RubricBallot(BaseModel):
    analysis: Analysis = ""
    scores: dict[str, _Mark]
    rationale: Rationale
    confidence: Confidence


class Rubric(BallotKind):
    prompt, form = "score", RubricBallot

    def briefing(self, seat: Seat) -> str:
        """The weights and the mark are left out, so that no seat scores towards a verdict."""
        lines = (
            described("{}, from {} to {}".format(quote(c.name, 400), *c.scale), c.description)
            for c in self.council.rubric
        )
        return "\n- ".join(["The criteria:", *lines])

    def schema(self, seat: Seat) -> Json:
        def of(criterion: Criterion) -> Json:
            worst, best = criterion.scale
            score = {"type": "integer", "minimum": worst, "maximum": best}
            return _object({"reason": {"type": "string"}, "score": score})

        return schema_of(RubricBallot, scores=_object({c.name: of(c) for c in self.council.rubric}))

    def marks(self, ballot: RubricBallot) -> Marks:
        given, scores = {folded(name): mark for name, mark in ballot.scores.items()}, {}
        for criterion in self.council.rubric:
            mark, (worst, best) = given.get(folded(criterion.name)), criterion.scale
            if not (mark and worst <= mark.score <= best):
                raise ValueError(f"{quote(criterion.name)} needs a score from {worst} to {best}")
            scores[criterion.name] = Score(score=mark.score, reason=mark.reason.strip())
        whole = self._whole({name: Fraction(each.score) for name, each in scores.items()})
        verdict = "approve" if self._passes(whole) else "reject"
        return Marks(verdict=verdict, scores=scores, score=_shown(whole))

    def decide(self, votes: Sequence[Vote]) -> Decision:
        given = {vote.agent_name: vote.scores for vote in votes if vote.scores}
        if not given:
            return Decision(verdict="held")
        cast = {vote.agent_name: vote.verdict for vote in votes}
        vetoes = {cast.get(name) for name in must_agree(self.council)}
        at_worst, at_best = (self._whole(self._medians(given, end)) for end in (_WORST, _BEST))
        if "reject" in vetoes or not self._passes(at_best):
            verdict = "rejected"
        else:
            verdict = "approved" if vetoes <= {"approve"} and self._passes(at_worst) else "held"
        medians = self._medians(given)
        scores = {name: float(median) for name, median in medians.items()}
        return Decision(verdict=verdict, scores=scores, score=_shown(self._whole(medians)))

    def _medians(self, given: Given, missing: int | None = None) -> dict[str, Fraction]:
        """Seats without a vote are left out, or else taken to give that end of each scale."""
        medians = {}
        for criterion in self.council.rubric:
            name, seats = criterion.name, self.council.seats
            weighted = [(given[s.name][name].score, s.weight) for s in seats if s.name in given]
            if missing is not None:
                end = criterion.scale[missing]
                weighted += [(end, s.weight) for s in seats if s.name not in given]
            medians[name] = Fraction(sum(middle(weighted)), 2)
        return medians

    def _whole(self, scores: Mapping[str, Fraction]) -> Fraction:
        """From 0, with every criterion at its worst, to 1."""
        earned = total = Fraction()
        for criterion in self.council.rubric:
            (worst, best), weight = criterion.scale, Fraction(str(criterion.weight))
            earned += weight * (scores[criterion.name] - worst) / (best - worst)
            total += weight
        return earned / total

    def _passes(self, whole: Fraction) -> bool:
        return whole >= exact(self.council.pass_mark or 1)

    def tally_in_words(self, final: Final, words: Words) -> str:
        if final.score is None:
            return ""
        each = words["comma"].join(f"{n} {s:g}" for n, s in (final.scores or {}).items())
        return words["score"].format(score=final.score, mark=self.council.pass_mark, each=each)


def _object(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _shown(whole: Fraction) -> float:
    """Rounded down, so that a score which misses the mark never looks as if it had reached it."""
    return int(whole * 10_000) / 10_000
