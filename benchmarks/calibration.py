"""Whether `magi calibrate` keeps its promise, and how much it gives up for that.

python -m benchmarks.calibration [llmbar-votes.csv]

In a simulated world the true error of every threshold is known. LLMBar's votes are real ones.
"""

import argparse
import random
import statistics
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from magi_shared.batch.labelled_cases import LabelledCases
from magi_shared.contract.ballots import BallotTerms
from magi_shared.contract.result import Side
from magi_shared.contract.trust import Strength
from magi_shared.evaluation.fitting import calibrate
from magi_shared.evaluation.proportions import at_most
from magi_shared.evaluation.trials import Trial, grouped
from magi_shared.tables.table import Table

MAX_ERROR, CONFIDENCE = 0.05, 0.95
LEAST_OF_BEST = 0.85
RUNS = 400

_SIDES: tuple[Side, Side] = ("approve", "reject")
# A world's cases are spread evenly over these, from the strongest ruling to the weakest.
_STRENGTHS = [
    *(Strength(agreement=1, confidence=(1000 - step) / 1000) for step in range(700)),
    *(Strength(agreement=0.667, confidence=(1000 - step) / 1000) for step in range(300)),
]


@dataclass(frozen=True)
class World:
    name: str
    error_at: Callable[[float], float]
    """The chance that a ruling is wrong, from 0 for the strongest to 1 for the weakest."""

    def errors(self) -> list[float]:
        return [self.error_at(place / len(_STRENGTHS)) for place in range(len(_STRENGTHS))]

    def cases(self, draw: random.Random, count: int) -> list[Trial]:
        errors, trials = self.errors(), []
        for case in map(str, range(count)):
            place, truth = draw.randrange(len(errors)), draw.choice(_SIDES)
            wrong = "reject" if truth == "approve" else "approve"
            verdict = wrong if draw.random() < errors[place] else truth
            trials.append(Trial(case, case, truth, verdict, strength=_STRENGTHS[place]))
        return trials


TELLING = World("Confidence tells", lambda place: 0.005 + 0.4 * place**4)
MUTE = World("Only agreement tells", lambda place: 0.025 if place < 0.7 else 0.35)
JUST_OVER = World("Every threshold is just over the target", lambda _: MAX_ERROR + 0.0005)
BACKWARDS = World("The surest rulings are the worst", lambda place: 0.12 - 0.12 * place)


class Simulated(NamedTuple):
    broken: int
    """The runs whose policy has a true error above the target."""
    coverage: float
    best: float


def simulate(world: World, labels: int, runs: int) -> Simulated:
    draw, errors = random.Random(labels), world.errors()
    within = [n for n in range(1, len(errors) + 1) if statistics.fmean(errors[:n]) <= MAX_ERROR]
    reaches = []
    for _ in range(runs):
        fit = calibrate(world.cases(draw, labels), MAX_ERROR, CONFIDENCE).fit
        reaches.append(sum(s.rank >= fit.threshold.rank for s in _STRENGTHS) if fit else 0)
    return Simulated(
        broken=sum(reach not in (0, *within) for reach in reaches),
        coverage=statistics.fmean(reaches) / len(errors),
        best=max(within, default=0) / len(errors),
    )


def llmbar(path: Path, *where: str) -> list[Trial]:
    labelled = LabelledCases(Table(path, "label"), "label", None, where, "item", BallotTerms())
    return labelled.counted(["gpt4", "palm2", "llama2"], "majority")


def held_out(trials: Sequence[Trial], splits: int = 200) -> tuple[float, float]:
    """Mean coverage on the other half, and the share of splits in which its error is over 10%."""
    draw, items = random.Random(0), grouped(trials)
    coverage, over = [], 0
    for _ in range(splits):
        draw.shuffle(items)
        half = len(items) // 2
        fit = calibrate([draw.choice(item) for item in items[:half]], 0.1, 0.9).fit
        rest = [trial for item in items[half:] for trial in item]
        alone = [t for t in rest if fit and t.strength and t.strength.rank >= fit.threshold.rank]
        coverage.append(len(alone) / len(rest))
        over += sum(not trial.right for trial in alone) > 0.1 * len(alone)
    return statistics.fmean(coverage), over / splits


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("votes", nargs="?", type=Path)
    votes, passed = parser.parse_args().votes, True
    print(f"{'world':<42}labels  broken  coverage  best possible")
    for world in (TELLING, MUTE, JUST_OVER, BACKWARDS):
        for labels in (200, 2000):
            broken, coverage, best = simulate(world, labels, RUNS)
            print(f"{world.name:<42}{labels:>6}{broken / RUNS:>8.1%}{coverage:>10.1%}{best:>15.1%}")
            passed &= at_most(RUNS - broken, RUNS, CONFIDENCE) > 0.01
            passed &= labels < 2000 or coverage >= LEAST_OF_BEST * best
    if votes:
        coverage, over = held_out(llmbar(votes, "subset=natural"))
        print(f"\nLLMBar, natural: held-out coverage {coverage:.1%}, over the target in {over:.1%}")
        declined = calibrate(llmbar(votes), 0.1, 0.9).declined
        print(f"LLMBar, whole: {declined.message if declined else 'a policy was fitted'}")
        passed &= coverage >= 0.25 and over <= 0.1 and declined is not None
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
