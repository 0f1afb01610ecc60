"""Which precedents a case may see, and what they say. Pure.

Calibration and live cases both go through here, so what was tested is what decides.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from magi_recorder.precedents.index import Index, Mask, Vector, owner_key
from magi_shared.contract.councils import Council
from magi_shared.contract.precedents import Agreed, Consulted, Enquiry, Wording
from magi_shared.contract.result import Cited
from magi_shared.contract.trust import PrecedentFit, PrecedentRung
from magi_shared.domain.precedents import answers_of, key_of, terms_sha256

_NEAREST, _FEWEST_BEHIND = 10, 3
_TEMPERATURE = 0.05
"""A precedent that is this much less alike than another has 1/e of its weight."""
_MOST_GONE = 0.01


class Case(NamedTuple):
    vector: Vector
    owner_key: int
    words_key: int
    group_key: int | None
    """Given for a case that is scored, which must see neither its group nor its own words."""

    @classmethod
    def of(cls, vector: Vector, owner: str, wording: Wording, group: str | None) -> Self:
        return cls(vector, owner_key(owner), key_of(wording.text), key_of(group) if group else None)

    @classmethod
    def at(cls, index: Index, place: int) -> Self:
        keys = (int(index.rows[name][place]) for name in cls._fields[1:])
        return cls(index.vector_at(place), *keys)


class Opinion(NamedTuple):
    answer: str
    agreement: float
    cited: list[Cited]

    @property
    def similarity(self) -> float:
        return next(each.similarity for each in self.cited if each.answer == self.answer)

    def reaches(self, rung: PrecedentRung) -> bool:
        return self.agreement >= rung.agreement and self.similarity >= rung.similarity


def weigh(cited: Sequence[Cited]) -> Opinion | None:
    """None unless several agree."""
    weights = defaultdict[str, list[float]](list)
    for each in cited:
        weights[each.answer].append(math.exp((each.similarity - 1) / _TEMPERATURE))
    totals = {answer: sum(behind) for answer, behind in weights.items()}
    answer = max(totals, key=totals.__getitem__, default=None)
    if answer is None or len(weights[answer]) < _FEWEST_BEHIND:
        return None
    return Opinion(answer, round(totals[answer] / sum(totals.values()), 6), list(cited))


class Precedents:
    """Those of one council, up to a place in the log."""

    def __init__(self, index: Index, council: Council, until: int | None = None) -> None:
        assert council.precedents
        self.index, self.rows, self._shared = index, index.rows, council.precedents.share
        self.current = index.answering(answers_of(council))
        self.in_force = (
            self.current if until is None else self.current & (self.rows["seq"] <= until)
        )

    def held_out(self, share: float) -> Mask:
        """A group's key is a hash, so whole groups are drawn, and the same ones every time."""
        drawn: Mask = self.rows["sampled"] & (self.rows["group_key"] < int(share * 2**63))
        return drawn

    def deciders(self, held_out: float) -> Mask:
        found: Mask = self.in_force & self.rows["whole"] & ~self.held_out(held_out)
        return found

    def opinion(self, case: Case, deciders: Mask) -> Opinion | None:
        return weigh(self.index.nearest(case.vector, deciders & self._open_to(case), _NEAREST))

    def ruling(self, case: Case, rung: PrecedentRung) -> Opinion | None:
        """Never against what a person has said of these very words, however lately."""
        found = self.opinion(case, self.deciders(rung.held_out))
        if not (found and found.reaches(rung)):
            return None
        same = np.flatnonzero(self._in_the_words_of(case) & self._open_to(case)).tolist()
        return found if all(self.index.answer_at(at) == found.answer for at in same) else None

    def to_show(self, case: Case, count: int) -> list[Cited]:
        among = (self.in_force | self._in_the_words_of(case)) & self._open_to(case)
        return self.index.nearest(case.vector, among, count)

    def _in_the_words_of(self, case: Case) -> Mask:
        same: Mask = self.current & (self.rows["words_key"] == case.words_key)
        return same

    def _open_to(self, case: Case) -> Mask:
        rows = self.rows
        found: Mask = (
            np.ones(len(rows), bool) if self._shared else rows["owner_key"] == case.owner_key
        )
        if case.group_key is not None:
            found &= (rows["group_key"] != case.group_key) & (rows["words_key"] != case.words_key)
        return found


def consult(index: Index, model: str, enquiry: Enquiry, vector: Vector) -> Consulted:
    council, fit = enquiry.council, enquiry.fit
    assert council.precedents
    case = Case.of(vector, enquiry.owner, enquiry.wording, enquiry.leave_out)
    precedents = Precedents(index, council, fit.until if fit else None)
    outdated = _outdated(fit, precedents, council, model) if fit else None
    rung = fit.rung if fit and enquiry.may_decide and enquiry.wording.whole else None
    if outdated:
        precedents = Precedents(index, council)
    elif rung and (found := precedents.ruling(case, rung)):
        agreed = Agreed(answer=found.answer, agreement=found.agreement)
        return Consulted(cited=tuple(found.cited), ruling=agreed, fit=fit)
    shown = precedents.to_show(case, council.precedents.show)
    return Consulted(cited=tuple(shown), outdated=outdated)


def _outdated(
    fit: PrecedentFit, precedents: Precedents, council: Council, model: str
) -> str | None:
    if fit.terms_sha256 != terms_sha256(council):
        return "the council's ballot, `instructions` or `precedents` have changed"
    if fit.model != model:
        return f"they are now embedded by {model}, and not by {fit.model}"
    if (gone := fit.count - int(precedents.in_force.sum())) > _MOST_GONE * fit.count:
        return f"{gone:,} of its {fit.count:,} have been removed or changed"
    return None
