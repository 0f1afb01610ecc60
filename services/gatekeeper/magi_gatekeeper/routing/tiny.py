"""An intent read from the first token of a model too small to fill in a form."""

import asyncio
import csv
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from magi_gatekeeper.routing.classification import Classification
from magi_shared.contract.inbox import Intent
from magi_shared.contract.result import Usage
from magi_shared.models.local.language import is_foreign
from magi_shared.models.local.model import LocalModel
from magi_shared.models.vocabulary import Call, Message, ModelFailure

# From `python -m benchmarks.routing leanings`, for the default model and the built-in intents.
LEANINGS = {
    "decision": 0.125,
    "product_feature": 0.079,
    "product_bug": 0.094,
    "opportunity": 0.108,
    "project_status": 0.019,
    "project": 0.112,
    "task": 0.21,
    "question": 0.107,
    "info": 0.06,
    "report": 0.05,
    "control": 0.035,
}
"""How much the model favours each label whatever it is shown. Its chances are divided by these."""

_LABELS = {
    "decision": "decision to make",
    "product_feature": "feature request",
    "product_bug": "bug report",
    "opportunity": "sales lead",
    "project_status": "progress check",
    "project": "project plan",
    "task": "task to do",
    "question": "question about facts",
    "info": "note to remember",
    "report": "statistics request",
    "control": "command to an agent",
}
"""Each begins with a word that is one token, and that no other begins with."""
_ASKED = 'Message: "{}"\nWhat kind of message is this?'
_OPENING = "This is a"
_READ_CHARS = 1000


async def read(model: LocalModel, text: str, table: Mapping[str, Intent]) -> Classification:
    """Only a guess for a person to confirm: no threshold lets enough through, and few wrongly."""
    shares, usage = await weigh(model, text)
    odds = {intent: share / LEANINGS[intent] for intent, share in shares.items() if intent in table}
    best = max(odds, key=odds.__getitem__)
    if not odds[best]:
        return Classification(usage=usage)
    # To mistake one of an agent's intents for another of its own misroutes nothing.
    alike = (odds[intent] for intent in odds if table[intent].route_to == table[best].route_to)
    confidence = round(sum(alike) / sum(odds.values()), 3)
    return Classification(intent=best, confidence=confidence, usage=usage)


async def weigh(model: LocalModel, text: str) -> tuple[dict[str, float], Usage]:
    """Each intent's share of the chance that the answer names one."""
    text = " ".join(text[:_READ_CHARS].split())
    if await asyncio.to_thread(is_foreign, text):
        message = "The tiny local model reads only English. Choose the intent yourself."
        raise ModelFailure("unsupported_language", message)
    system = f"You sort messages into: {', '.join(_LABELS.values())}."
    call = Call(system, (*_examples(), Message("user", _ASKED.format(text))), max_tokens=1)
    words = [label.split()[0] for label in _LABELS.values()]
    chances, usage = await model.weigh(call, words, _OPENING)
    total = sum(chances) or 1
    return {intent: p / total for intent, p in zip(_LABELS, chances, strict=True)}, usage


@cache
def _examples() -> list[Message]:
    lines = files(__package__).joinpath("examples.csv").read_text("utf-8").splitlines()
    return [
        message
        for row in csv.DictReader(lines)
        for message in (
            Message("user", _ASKED.format(row["input"])),
            Message("assistant", f"{_OPENING} {_LABELS[row['intent']]}."),
        )
    ]
