"""A vote read from the model's first token."""

import asyncio
from importlib.resources import files
from typing import Literal

from magi_persona.tiny.config import TinyConfig
from magi_persona.tiny.language import require_english
from magi_shared.contract.result import Usage
from magi_shared.domain.ballots.yes_no import Ballot
from magi_shared.models.local.model import LocalModel
from magi_shared.models.output_sink import OutputSink
from magi_shared.models.vocabulary import Call, Message, ModelFailure

NOTICE = (
    "A tiny local model was used: it is for trying MAGI out, not for real decisions. For one "
    "that gives reasons, use --model local:capable, or set ANTHROPIC_API_KEY."
)
ONLY_YES_OR_NO = (
    "The tiny local model can only say yes or no. For any other ballot, use --model local:capable, "
    "or set ANTHROPIC_API_KEY."
)

Verdict = Literal["approve", "reject"]

_WORDS: dict[Verdict, str] = {"approve": "Good", "reject": "Bad"}
_LEAST_CONFIDENCE = 0.55
_UNSURE = (
    "The tiny local model is unsure whether this is a good idea. Say more of what is proposed, "
    "or use --model local:capable."
)


async def vote(
    model: LocalModel,
    *,
    config: TinyConfig,
    role: str,
    question: str,
    context: str | None,
    sink: OutputSink,
) -> Ballot:
    """The words are not the model's: asked why, it contradicts its vote or recites an example."""
    for text in (question, context or ""):
        await asyncio.to_thread(require_english, text)  # Its first call takes a second to load.
    share, usage = await approval(model, prompt(config, question, context))
    sink.spend(usage)
    verdict, confidence = decide(share, config.threshold)
    if confidence < _LEAST_CONFIDENCE:
        raise ModelFailure("unsure", _UNSURE)
    rationale = f"To {role}, this sounds like a {_WORDS[verdict].lower()} idea."
    sink.say(analysis := f"{rationale} A tiny model gives no reasons.")
    return Ballot(analysis=analysis, verdict=verdict, rationale=rationale, confidence=confidence)


async def approval(model: LocalModel, call: Call) -> tuple[float, Usage]:
    """The share that "good" has of the chance that the answer begins "good" or "bad"."""
    (good, bad), usage = await model.weigh(call, [_WORDS["approve"], _WORDS["reject"]])
    if not good + bad:
        raise ModelFailure("invalid_output", f"{model.spec} called the idea neither good nor bad.")
    return good / (good + bad), usage


def decide(share: float, threshold: float) -> tuple[Verdict, float]:
    """The verdict, and its probability once the odds are centred on the threshold."""
    good, bad = share * (1 - threshold), (1 - share) * threshold
    return "approve" if good > bad else "reject", round(max(good, bad) / (good + bad), 2)


def prompt(config: TinyConfig, question: str, context: str | None = None) -> Call:
    template = files(__package__).joinpath("question.txt").read_text("utf-8").strip()
    messages = []
    for example in config.examples:
        answer = f"{_WORDS[example.verdict]} idea. {config.opening} {example.reason}"
        asked = template.format(question=example.question)
        messages += [Message("user", asked), Message("assistant", answer)]
    case = f"{context}\n\n{question}" if context else question
    messages.append(Message("user", template.format(question=case)))
    return Call(config.role, tuple(messages), max_tokens=1)
