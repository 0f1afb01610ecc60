"""Two ways of ruling, on the same cases. Pure."""

from collections.abc import Mapping, Sequence

from magi_shared.contract.base import Frozen
from magi_shared.evaluation.proportions import at_most
from magi_shared.evaluation.trials import Trial, grouped

SIGNIFICANT = 0.05

Verdicts = Mapping[str, str | None]
"""By the key of the trial."""


class Contrast(Frozen):
    """McNemar's exact test: only the cases that one got right and the other did not count."""

    better: int
    worse: int
    p_better: float
    p_worse: float

    @property
    def regressed(self) -> bool:
        return self.p_worse < SIGNIFICANT

    @property
    def improved(self) -> bool:
        return self.p_better < SIGNIFICANT


class Comparison(Frozen):
    against: str
    cases: int
    accuracy: Contrast
    false_approvals: Contrast

    @property
    def regressed(self) -> bool:
        return self.accuracy.regressed or self.false_approvals.regressed


def verdicts_of(trials: Sequence[Trial]) -> dict[str, str | None]:
    return {trial.key: trial.verdict for trial in trials}


def compare(trials: Sequence[Trial], against: str, theirs: Verdicts) -> Comparison:
    groups = grouped(trial for trial in trials if trial.key in theirs)

    def gain(trial: Trial) -> int:
        return trial.right - (theirs[trial.key] == trial.truth)

    def caution(trial: Trial) -> int:
        averted = (theirs[trial.key] == "approve") - (trial.verdict == "approve")
        return averted if trial.truth == "reject" else 0

    return Comparison(
        against=against,
        cases=sum(map(len, groups)),
        accuracy=_contrast([sum(map(gain, group)) for group in groups]),
        false_approvals=_contrast([sum(map(caution, group)) for group in groups]),
    )


def _contrast(gains: Sequence[int]) -> Contrast:
    better, worse = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    return Contrast(
        better=better,
        worse=worse,
        p_better=at_most(worse, better + worse, 0.5),
        p_worse=at_most(better, better + worse, 0.5),
    )
