"""An intent read from the first token of a model too small to fill in a form."""

import asyncio
import csv
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from magi_gatekeeper.routing.reading import Reading
from magi_shared.contract.inbox import Intent
from magi_shared.contract.model_spec import canonical
from magi_shared.models.local import LocalModel
from magi_shared.models.local.language import is_foreign
from magi_shared.models.vocabulary import Call, Message, ModelFailure

THRESHOLD = 2.0
"""From `python -m benchmarks.routing tuning`, for the default model and the built-in intents."""

_READ_CHARS = 1000
_WORDS = {
    "decision": "Decision",
    "product_feature": "Feature",
    "product_bug": "Bug",
    "opportunity": "Sales",
    "project_status": "Status",
    "project": "Project",
    "task": "Task",
    "question": "Question",
    "info": "Note",
    "report": "Report",
    "control": "Control",
}
"""Each is one token."""


async def read(model: LocalModel, text: str, table: Mapping[str, Intent], least: float) -> Reading:
    """Its own threshold stands in for `least`, unless that is above 1 and so lets nothing by."""
    text = " ".join(text[:_READ_CHARS].split())
    if await asyncio.to_thread(is_foreign, text):
        message = "The tiny local model reads only English. Choose the intent yourself."
        raise ModelFailure("unsupported_language", message)
    known = [intent for intent in _WORDS if intent in table]
    chances, usage = await model.weigh(prompt(text), [_WORDS[intent] for intent in known])
    if not sum(chances):
        raise ModelFailure("invalid_output", f"{model.spec} named no intent.")
    shares = {intent: p / sum(chances) for intent, p in zip(known, chances, strict=True)}
    intent, confidence = likeliest(shares, table)
    # The threshold says nothing of another model, nor of an intent that this one was not shown.
    fitted = str(model.spec) == canonical("local") and set(table) == set(_WORDS)
    sure = fitted and least <= 1 and confidence >= THRESHOLD
    return Reading(intent=intent, confidence=confidence, sure=sure, usage=usage)


def likeliest(shares: Mapping[str, float], table: Mapping[str, Intent]) -> tuple[str, float]:
    """The best intent of the likeliest agent, and the chance that it is that agent."""
    agents: Counter[str] = Counter()
    for intent, share in shares.items():
        agents[table[intent].route_to] += share  # type: ignore[assignment]
    [(agent, chance)] = agents.most_common(1)
    own = (intent for intent in shares if table[intent].route_to == agent)
    return max(own, key=shares.__getitem__), round(chance, 3)


def prompt(text: str) -> Call:
    system = f"Label each message with one of: {', '.join(_WORDS.values())}."
    return Call(system, (*_examples(), Message("user", text)), max_tokens=1)


@cache
def _examples() -> list[Message]:
    lines = files(__package__).joinpath("examples.csv").read_text("utf-8").splitlines()
    return [
        message
        for row in csv.DictReader(lines)
        for message in (Message("user", row["input"]), Message("assistant", _WORDS[row["intent"]]))
    ]
