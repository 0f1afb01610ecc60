"""How often the gatekeeper routes an input rightly, and how often it asks first.

    python -m benchmarks.routing [held_out|tuning|leanings] [--model SPEC] [--threshold X]

An input is routed rightly if it reaches the agent that its labelled intent belongs to. The inputs
and their labels are a model's work. Fit the threshold on `tuning`, never on `held_out`. For the
tiny local model, first take its `leanings`, which come from the same inputs.
"""

import argparse
import asyncio
import csv
import sys
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from magi_gatekeeper.routing import tiny
from magi_gatekeeper.routing.classification import Classification
from magi_gatekeeper.routing.classifier import Classifier
from magi_persona.config.agent_files import load_agents
from magi_shared.contract.inbox import CONTROL, DECISION, Intent
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.local.model import LocalModel
from magi_shared.models.pacer import Pacers
from magi_shared.settings import Settings

DATA = Path(__file__).parent / "data"
MOST_MISROUTED = 0.10
LEAST_ENGLISH_DISPATCHED = 0.25
FITTED_TO = MOST_MISROUTED / 2
"""A threshold fitted right at the limit would miss it on new inputs half the time."""


class Trial(NamedTuple):
    language: str
    routed: Classification
    right: bool
    exact: bool


def rows(inputs: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DATA / f"routing_{inputs}.csv").read_text("utf-8").splitlines()))


async def leanings(name: str) -> dict[str, float]:
    """Each label's mean share over the English inputs."""
    english = [row["input"] for row in rows("tuning") if row["language"] == "en"]
    async with aclosing(LocalModel(ModelSpec.parse(name), on_progress=lambda *_: None)) as model:
        shares = [(await tiny.weigh(model, text))[0] for text in english]
    return {intent: round(fmean(each[intent] for each in shares), 3) for intent in shares[0]}


def built_in_intents() -> dict[str, Intent]:
    table = {DECISION.intent: DECISION} | {
        intent: Intent(intent=intent, route_to=agent.name, description=description)
        for agent in load_agents(None)
        for intent, description in agent.intents.items()
    }
    return dict(sorted(table.items()))


async def run(inputs: str, model: str, threshold: float | None) -> list[Trial]:
    table = built_in_intents()
    trials = []
    async with aclosing(Classifier(Settings(routing_model=model), Pacers(1))) as classifier:
        for row in rows(inputs):
            routed, label = await classifier.read(row["input"], table), row["intent"]
            if threshold and routed.confidence:
                routed = routed.model_copy(update={"sure": routed.confidence >= threshold})
            right = bool(routed.intent and table[routed.intent].route_to == table[label].route_to)
            trials.append(Trial(row["language"], routed, right, routed.intent == label))
            said = routed.cause.code if routed.cause else f"{routed.intent} {routed.confidence}"
            fate = ("sent" if right else "WRONG") if routed.dispatches else "asks"
            print(f"{fate:<6}{label:<16}{said:<23}{row['input'][:60]}", flush=True)
    return trials


def fit(trials: Sequence[Trial]) -> float | None:
    """The lowest confidence from which few enough inputs are misrouted."""
    rated = [
        (trial.routed.confidence, trial.right)
        for trial in trials
        if trial.routed.confidence and trial.routed.intent != CONTROL
    ]
    for threshold, _ in sorted(rated):
        sent = [right for confidence, right in rated if confidence >= threshold]
        if sent.count(False) <= FITTED_TO * len(sent):
            return threshold
    return None


def passes(trials: Sequence[Trial]) -> bool:
    sent = [trial.right for trial in trials if trial.routed.dispatches]
    english = [trial.routed.dispatches for trial in trials if trial.language == "en"]
    enough = sum(english) >= LEAST_ENGLISH_DISPATCHED * len(english)
    return enough and sent.count(False) <= MOST_MISROUTED * len(sent)


def report(trials: Sequence[Trial]) -> None:
    print("\n| Language | Inputs | Right agent | Right intent | Dispatched | Misrouted | Asked |")
    print("|---" * 7 + "|")
    for language in (*dict.fromkeys(trial.language for trial in trials), "all"):
        some = [trial for trial in trials if language in (trial.language, "all")]
        sent = [trial.right for trial in some if trial.routed.dispatches]
        guesses = sum(trial.right for trial in some), sum(trial.exact for trial in some)
        cells = (language, len(some), *guesses, len(sent), sent.count(False), len(some) - len(sent))
        print("|", " | ".join(map(str, cells)), "|")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "inputs", nargs="?", default="held_out", choices=["held_out", "tuning", "leanings"]
    )
    parser.add_argument("--model", default="local")
    parser.add_argument("--threshold", type=float, help="dispatch from this confidence on")
    options = parser.parse_args()
    if options.inputs == "leanings":
        print(asyncio.run(leanings(options.model)))
        return 0
    trials = asyncio.run(run(options.inputs, options.model, options.threshold))
    report(trials)
    if options.inputs == "tuning":
        print(f"\nFitted threshold, for at most {FITTED_TO:.0%} misrouted: {fit(trials)}")
        return 0
    print("\nPassed" if passes(trials) else "\nFAILED")
    return 0 if passes(trials) else 1


if __name__ == "__main__":
    sys.exit(main())
