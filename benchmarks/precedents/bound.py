"""Whether the bound holds for the whole ladder, and precedents are refused where a number decides.

    python -m benchmarks.precedents.bound --runs 40

Each run draws a world in which the truth is known, calibrates on labelled cases from it, and then
measures the policy on fresh ones. Every labelled case is filed twice, as a group. The seats are
worst where the precedents are, so a threshold fitted to all cases would be too loose for them.
"""

import argparse
import asyncio
import random
from typing import NamedTuple

import numpy as np

from benchmarks.precedents.in_memory import MODEL, council_of, decide, index_of
from magi_recorder.precedents.fitting import calibrate
from magi_recorder.precedents.index import Index, Vector
from magi_recorder.precedents.vectors import vectors_of
from magi_recorder.precedents.weighing import Case, Precedents
from magi_shared.contract.precedents import FitRequest, PrecedentCalibration, Wording
from magi_shared.contract.trust import Fit, Strength
from magi_shared.evaluation.ladder import calibrate_ladder, precedents_risk
from magi_shared.evaluation.trials import Trial
from magi_shared.models.embedding import Embedder, open_embedder
from magi_shared.settings import Settings

MAX_ERROR, CONFIDENCE = 0.1, 0.9
_SIDES = "reject", "approve"
_COUNCIL = council_of(_SIDES)
_ITEMS = "lamp", "desk", "kettle", "tent", "radio", "chair", "rug", "drill"


class Outcome(NamedTuple):
    by_precedent: float
    by_seats: float
    error: float


def _draw(world: np.random.Generator, count: int) -> tuple[list[Trial], Vector]:
    """The truth follows one direction of the vectors, and is least sure near its zero."""
    vectors = world.normal(size=(count, 6))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    trials = []
    for lean in vectors[:, 0]:
        truth = int(world.random() < 1 / (1 + np.exp(-10 * lean)))
        sure = round(world.random(), 3)
        wrong = world.random() < (1 - sure) ** 2 * (0.6 if abs(lean) < 0.3 else 0.1)
        name, verdict = f"case {world.integers(2**62)}", _SIDES[truth ^ wrong]
        strength = Strength(agreement=1, confidence=sure)
        trials.append(Trial(name, name, _SIDES[truth], verdict, {"A": verdict}, strength=strength))
    return trials, vectors.astype(np.float32)


def _fitted(trials: list[Trial], index: Index) -> Fit | None:
    risk = precedents_risk(_COUNCIL, trials, MAX_ERROR, CONFIDENCE)
    found = calibrate(index, MODEL, FitRequest(council=_COUNCIL, max_error=MAX_ERROR, risk=risk))
    if rung := found.fit.rung:
        precedents = Precedents(index, _COUNCIL, found.fit.until)
        trials = [
            t for at, t in enumerate(trials) if not precedents.ruling(Case.at(index, at), rung)
        ]
    return calibrate_ladder(found, trials, MAX_ERROR, CONFIDENCE, risk).fit


def simulate(seed: int, labels: int = 1200, fresh: int = 2000) -> Outcome:
    world = np.random.default_rng(seed)
    trials, vectors = _draw(world, labels)
    past = [(Wording(question=trial.key), trial.truth) for trial in trials]
    index = index_of(past * 2, np.concatenate([vectors, vectors]))
    if not ((fit := _fitted(trials, index)) and fit.precedents):
        return Outcome(0, 0, 0)
    by_precedent, by_seats = [], []
    for trial, vector in zip(*_draw(world, fresh), strict=True):
        if answer := decide(index, _COUNCIL, fit.precedents, Wording(question=trial.key), vector):
            by_precedent.append(answer == trial.truth)
        elif fit.covers_seats and trial.strength and trial.strength.rank >= fit.threshold.rank:
            by_seats.append(trial.right)
    alone = by_precedent + by_seats
    error = alone.count(False) / max(len(alone), 1)
    return Outcome(len(by_precedent) / fresh, len(by_seats) / fresh, error)


async def on_amounts(embedder: Embedder, seed: int, labels: int) -> PrecedentCalibration:
    """Refunds of up to 500 are approved, and those are half of them."""
    draw = random.Random(seed)
    asked = [(draw.uniform(100, 900), draw.choice(_ITEMS)) for _ in range(labels)]
    texts = [f"Should we refund ${amount:.2f} for a {item}?" for amount, item in asked]
    past = [
        (Wording(question=text), _SIDES[amount <= 500])
        for text, (amount, _) in zip(texts, asked, strict=True)
    ]
    index = index_of(past, await vectors_of(embedder, texts))
    return calibrate(index, MODEL, FitRequest(council=_COUNCIL, max_error=0.05, risk=0.05))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--amounts", type=int, nargs="*", default=[1000, 3000])
    options = parser.parse_args()
    embedder = open_embedder(Settings().embedding_model)
    for labels in options.amounts:
        print(f"{labels:,} refunds: {asyncio.run(on_amounts(embedder, 0, labels)).message}")
    if outcomes := [simulate(seed) for seed in range(options.runs)]:
        over = sum(outcome.error > MAX_ERROR for outcome in outcomes)
        mean = Outcome(*np.mean(outcomes, axis=0))
        print(
            f"Over the bound of {MAX_ERROR:.0%} in {over} of {len(outcomes)} runs, where "
            f"{1 - CONFIDENCE:.0%} may be. On average precedents decided {mean.by_precedent:.0%}, "
            f"the seats {mean.by_seats:.0%}, and {mean.error:.1%} of that was wrong."
        )


if __name__ == "__main__":
    main()
