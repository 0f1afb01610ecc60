"""Finding the weakest ruling that may stand alone. Pure.

Each threshold on a ladder is a hypothesis: that the rulings which reach it are wrong more often
than allowed. They are tested in a fixed order, strictest first, each by an exact binomial test.
The risk, 1 - confidence, is staked on a few rungs. A rung that passes hands its stake to the next,
and one that fails loses it, so the chance that any passes wrongly is at most that risk.
"""

import math
import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal

from pydantic import Field

from magi_shared.contract.base import Frozen
from magi_shared.contract.later_keys import unset
from magi_shared.contract.precedents import PrecedentCalibration
from magi_shared.contract.trust import Fit, Strength
from magi_shared.evaluation.proportions import at_most, fewest_to_bound, upper_bound
from magi_shared.evaluation.trials import Trial, by_chance, independent

_UNANIMOUS = Strength(agreement=1)
_RUNGS = 50
_MOST_TO_ASK_FOR = 100_000


class Threshold(Frozen):
    threshold: Strength
    covered: int
    errors: int
    bound: float | None
    """On the error, at the risk that the rung held. Null if it held none."""
    passed: bool


class Declined(Frozen):
    code: Literal["too_few_labels", "chance", "error_too_high"]
    message: str
    labels_needed: int | None = None


class Calibration(Frozen):
    format: int = 1
    labels: int
    fit: Fit | None
    declined: Declined | None
    rungs: list[Threshold]
    precedents: PrecedentCalibration | None = Field(None, exclude_if=unset)
    ladder: list[str] = Field([], exclude_if=unset)
    """With precedents: what each of them and the seats may decide, in words."""


def calibrate(trials: Sequence[Trial], max_error: float, confidence: float) -> Calibration:
    cases, fewest = independent(trials), fewest_to_bound(max_error, confidence)
    pilot, tested = _set_aside(cases, fewest)
    stakes = _stakes(pilot, len(tested), fewest)
    rungs = list(_climb_down(_ladder(pilot, cases), stakes, tested, max_error, 1 - confidence))
    last = next((rung for rung in reversed(rungs) if rung.passed), None)
    if len(cases) >= fewest and (chance := by_chance(cases)) > min(1 - confidence, 0.05):
        declined = _no_better_than_chance(cases, chance)
    elif not last:
        declined = _unproven(rungs, len(cases), len(tested), max_error, confidence)
    else:
        fit = Fit(
            council_sha256=next((t.sha256 for t in cases if t.whole and t.sha256), ""),
            max_error=max_error,
            confidence=confidence,
            threshold=last.threshold,
            cases=len(tested),
            covered=last.covered,
            errors=last.errors,
        )
        return Calibration(labels=len(cases), fit=fit, declined=None, rungs=rungs)
    return Calibration(labels=len(cases), fit=None, declined=declined, rungs=rungs)


def _set_aside(cases: list[Trial], fewest: int) -> tuple[list[Trial], list[Trial]]:
    """Rungs must not be placed by the cases that test them, so a tenth serves for that alone.

    With few labels or no confidences there are no such rungs, and agreement decides by itself.
    """
    if len(cases) < 4 * fewest or not any(t.strength and t.strength.confidence for t in cases):
        return [], cases
    shuffled, size = random.Random(0).sample(cases, len(cases)), min(len(cases) // 10, 500)
    return shuffled[:size], shuffled[size:]


def _strongest_first(trials: Sequence[Trial]) -> list[Strength]:
    """The weakest at each level of agreement stands for all of that level."""
    ranked = sorted((t.strength for t in trials if t.strength), key=lambda s: s.rank, reverse=True)
    weakest = {strength.agreement: strength for strength in ranked}
    return [Strength(agreement=s.agreement) if s == weakest[s.agreement] else s for s in ranked]


def _ladder(pilot: Sequence[Trial], cases: Sequence[Trial]) -> set[Strength]:
    levels = {Strength(agreement=t.strength.agreement) for t in cases if t.strength}
    return levels | set(_strongest_first(pilot)[:: len(pilot) // _RUNGS + 1])


def _stakes(pilot: Sequence[Trial], tested: int, fewest: int) -> Counter[Strength]:
    """A high rung has few cases and may fail by bad luck, so the risk is not all put on one."""
    stakes, ranked = Counter([_UNANIMOUS]), _strongest_first(pilot)
    for cases in (2 * fewest, 6 * fewest, 18 * fewest):
        if cases < tested and (place := len(pilot) * cases // tested) < len(ranked):
            stakes[ranked[place]] += 1
    return stakes


def _climb_down(
    ladder: set[Strength],
    stakes: Counter[Strength],
    tested: Sequence[Trial],
    max_error: float,
    risk: float,
) -> Iterator[Threshold]:
    ranked = sorted((t.strength.rank, not t.right) for t in tested if t.strength)
    wrong_below = [0, *accumulate(wrong for _, wrong in ranked)]
    held = 0
    for threshold in sorted({*ladder, *stakes}, key=lambda s: s.rank, reverse=True):
        below = bisect_left(ranked, (threshold.rank, False))
        covered, errors = len(ranked) - below, wrong_below[-1] - wrong_below[below]
        held += stakes[threshold]
        level = risk * held / stakes.total()
        passed = held > 0 and at_most(errors, covered, max_error) <= level
        bound = upper_bound(errors, covered, 1 - level) if held else None
        yield Threshold(
            threshold=threshold, covered=covered, errors=errors, bound=bound, passed=passed
        )
        held *= passed


def _no_better_than_chance(cases: Sequence[Trial], p: float) -> Declined:
    if len(truths := {trial.truth for trial in cases}) == 1:
        why = f"Every label is {truths.pop()}, so a council that always says that would pass."
    else:
        right = sum(trial.right for trial in cases)
        why = f"It got {right} of {len(cases)} right (p = {p:.2g})."
    return Declined(code="chance", message=f"The council has not done better than chance. {why}")


def _unproven(
    rungs: Sequence[Threshold], labels: int, tested: int, max_error: float, confidence: float
) -> Declined:
    best = min((rung for rung in rungs if rung.bound), key=lambda rung: rung.bound or 1)
    fewest = fewest_to_bound(max_error, confidence)
    aim = f"an error of at most {100 * max_error:g}% with {100 * confidence:g}% confidence"
    seen = f"With {best.threshold} behind it, {best.errors} of {best.covered} rulings were wrong"
    if best.covered and best.errors / best.covered < max_error:
        # The level that gave the rung its bound: its share of the risk, if that was split.
        level = at_most(best.errors, best.covered, best.bound or 1)
        if enough := _enough(best.errors / best.covered, max_error, level):
            needed = max(math.ceil(enough * labels / best.covered), labels + 1)
            message = (
                f"Too few labels to show {aim}. {seen}. "
                f"At that rate it takes about {needed:,} labels, and there are {labels:,}."
            )
            return Declined(code="too_few_labels", message=message, labels_needed=needed)
    if tested < fewest:
        message = (
            f"Too few labels to show {aim}. It takes at least {fewest:,}, "
            f"if all are ruled unanimously and rightly, and there are {labels:,}."
        )
        return Declined(code="too_few_labels", message=message, labels_needed=fewest)
    message = (
        f"The council is wrong too often to show {aim}. {seen}. "
        "More labels are unlikely to help: improve the council, or raise --max-error."
    )
    return Declined(code="error_too_high", message=message)


def _enough(rate: float, max_error: float, level: float) -> int | None:
    """How many rulings would pass the test, if they went on being wrong at this rate."""
    sizes = range(1, _MOST_TO_ASK_FOR)
    return next((n for n in sizes if at_most(math.ceil(rate * n), n, max_error) <= level), None)
