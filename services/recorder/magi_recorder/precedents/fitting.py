"""Finding how firm precedents must be to decide alone. Pure, and slow to import.

Some are held out, and never decide. The others place the thresholds and fix their order, each
scored without its own group. The held-out cases then test them in that order, by an exact
binomial test, until one fails. So the chance that any passes wrongly is at most the risk.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from magi_recorder.precedents.index import Index, Mask
from magi_recorder.precedents.weighing import Case, Opinion, Precedents
from magi_shared.contract.precedents import FitRequest, PrecedentCalibration
from magi_shared.contract.trust import PrecedentFit, PrecedentRung
from magi_shared.domain.precedents import terms_sha256, why_not_decide
from magi_shared.evaluation.proportions import at_most, exceeds, fewest_to_bound

_HELD_OUT, _MOST_SCORED = 1 / 3, 2000
_RUNGS = 100
_TOO_FAR = 0.02
"""A case is like none of the precedents if it is further off than all but this share of them."""
_BY_LUCK = 0.05


class Scored(NamedTuple):
    truth: str
    opinion: Opinion | None


def calibrate(index: Index, model: str, wanted: FitRequest) -> PrecedentCalibration:
    precedents = Precedents(index, wanted.council)
    declined: str | None
    if why := why_not_decide(wanted.council):
        tried, declined, message = None, "barred", f"Precedents decide nothing, because {why}."
    else:
        tried, declined, message = _test(precedents, wanted)
    fit = PrecedentFit(
        terms_sha256=terms_sha256(wanted.council),
        model=model,
        until=int(index.rows["seq"][precedents.current].max(initial=0)),
        count=int(precedents.current.sum()),
        rung=None if declined else tried,
    )
    return PrecedentCalibration(fit=fit, tried=tried, declined=declined, message=message)


def _test(
    precedents: Precedents, wanted: FitRequest
) -> tuple[PrecedentRung | None, str | None, str]:
    rows, max_error = precedents.rows, wanted.max_error
    drawn = precedents.current & rows["sampled"] & rows["whole"]
    groups = len(np.unique(rows["group_key"][drawn]))
    fewest = fewest_to_bound(max_error, 1 - wanted.risk)
    held_out = min(_HELD_OUT, max(_MOST_SCORED, 2 * fewest) / max(groups, 1))
    deciders = precedents.deciders(held_out)
    pilot = _scored(precedents, drawn & deciders, deciders, _MOST_SCORED)
    tested = _scored(precedents, drawn & ~deciders, deciders, groups)
    ladder = _ladder(pilot, len(tested), held_out, max_error)
    if len(tested) < fewest or not ladder:
        message = (
            f"Too few precedents to decide. It takes at least {math.ceil(fewest / _HELD_OUT):,} "
            f"that were imported or drawn at random, with several for each answer, and there are "
            f"{groups:,}."
        )
        return None, "too_few_labels", message
    passed, rung = None, ladder[0]
    for rung in (_counted(each, tested) for each in ladder):
        if at_most(rung.errors, rung.covered, max_error) > wanted.risk:
            break
        passed = rung
    return (passed or rung), *_judged(passed or rung, passed is not None, tested, max_error)


def _scored(precedents: Precedents, among: Mask, deciders: Mask, most: int) -> list[Scored]:
    """One case of each group."""
    index, places = precedents.index, np.flatnonzero(among).tolist()
    random.Random(0).shuffle(places)
    chosen = dict(zip(precedents.rows["group_key"][places].tolist(), places, strict=True))
    return [
        Scored(index.answer_at(place), precedents.opinion(Case.at(index, place), deciders))
        for place in list(chosen.values())[:most]
    ]


def _ladder(
    pilot: Sequence[Scored], tested: int, held_out: float, max_error: float
) -> list[PrecedentRung]:
    """From the threshold that is likeliest to pass, down to the loosest."""
    if not (opinions := [each.opinion for each in pilot if each.opinion]):
        return []
    floor = float(np.quantile([each.similarity for each in opinions], _TOO_FAR, method="lower"))
    ranked = sorted(each.agreement for each in opinions)
    levels = sorted({*ranked[:: len(ranked) // _RUNGS + 1], ranked[-1]}, reverse=True)
    untested = {"similarity": floor, "held_out": held_out, "cases": 1, "covered": 0, "errors": 0}
    rungs = [_counted(PrecedentRung(agreement=level, **untested), pilot) for level in levels]

    def chance_of_luck(rung: PrecedentRung) -> float:
        scale = tested / len(pilot)
        return at_most(math.ceil(rung.errors * scale), round(rung.covered * scale), max_error)

    return rungs[rungs.index(min(rungs, key=chance_of_luck)) :]


def _counted(rung: PrecedentRung, cases: Sequence[Scored]) -> PrecedentRung:
    decided = [(truth, o.answer) for truth, o in cases if o and o.reaches(rung)]
    wrong = [answer for truth, answer in decided if answer != truth]
    counts = {"cases": len(cases), "covered": len(decided), "errors": len(wrong)}
    if all(truth in ("approve", "reject") for truth, _ in cases):
        counts["false_approvals"] = wrong.count("approve")
        counts["to_reject"] = sum(truth == "reject" for truth, _ in cases)
    return rung.model_copy(update=counts)


def _judged(
    rung: PrecedentRung, passed: bool, tested: Sequence[Scored], max_error: float
) -> tuple[str | None, str]:
    """Why they are declined, if they are, and what was seen."""
    [(commonest, count)] = Counter(each.truth for each in tested).most_common(1)
    seen, bound = " ".join(_seen(rung)), f"{100 * max_error:g}%"
    if exceeds((rung.covered - rung.errors, rung.covered), (count, rung.cases)) > _BY_LUCK:
        return "chance", (
            f"Precedents may not decide: they do no better than always answering {commonest}, "
            f"which is right for {count / rung.cases:.0%} of cases. {seen}"
        )
    if passed:
        return None, (
            f"Precedents may decide {rung.covered / rung.cases:.0%} of cases, where "
            f"{rung.agreement:.0%} of their weight agrees, at a similarity of "
            f"{rung.similarity:.2f} or more. {seen}"
        )
    if rung.errors < max_error * rung.covered:
        return "too_few_labels", f"Too few precedents to show an error of at most {bound}. {seen}"
    return "error_too_high", f"Precedents may not decide: over {bound} would be wrong. {seen}"


def _seen(rung: PrecedentRung) -> Iterator[str]:
    yield (
        f"Of {rung.cases:,} cases that were held out, they would decide {rung.covered:,}, "
        f"and {rung.errors:,} wrongly."
    )
    if rung.to_reject is not None:
        yield (
            f"False approvals: {rung.false_approvals:,}, of the {rung.to_reject:,} that people "
            "had rejected."
        )
