"""A vote read from the model's first token, and an explanation written to fit it."""

import asyncio
from contextlib import aclosing
from importlib.resources import files
from typing import Literal

from magi_persona.ballot import Ballot
from magi_persona.tiny.language import require_english
from magi_persona.tiny.lens import Lens
from magi_persona.voice import Voice
from magi_shared.contract.result import Usage
from magi_shared.models.local import LocalModel
from magi_shared.models.vocabulary import Call, Message, ModelFailure

NOTICE = (
    "A tiny local model was used: it is for trying MAGI out, not for real decisions. "
    "For a real one, set ANTHROPIC_API_KEY or name it with --model."
)

Verdict = Literal["approve", "reject"]

_WORDS: dict[Verdict, str] = {"approve": "Good", "reject": "Bad"}
_LABEL = "(Explanation written after the vote.)\n\n"
_EXPLANATION_TOKENS = 70


async def vote(
    model: LocalModel, *, lens: Lens, question: str, context: str | None, voice: Voice
) -> Ballot:
    for text in (question, context or ""):
        await asyncio.to_thread(require_english, text)  # Its first call takes a second to load.
    call = prompt(lens, question, context)
    share, usage = await approval(model, call)
    voice.spend(usage)
    verdict, confidence = decide(share, lens.threshold)

    voice.say(_LABEL + lens.opening)
    text = lens.opening
    async with aclosing(model.complete(call, answer_for(lens, verdict))) as chunks:
        async for chunk in chunks:
            if isinstance(chunk, Usage):
                voice.spend(chunk)
            else:
                voice.say(chunk.content)
                text += chunk.content
    if not text.rstrip().endswith((".", "!", "?", '"')):  # It ran into its limit.
        voice.say("…")
        text += "…"
    return Ballot(analysis=_LABEL + text, verdict=verdict, rationale=text, confidence=confidence)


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


def prompt(lens: Lens, question: str, context: str | None = None) -> Call:
    template = files(__package__).joinpath("question.txt").read_text("utf-8").strip()
    messages = []
    for example in lens.examples:
        messages += [
            Message("user", template.format(question=example.question)),
            Message("assistant", f"{answer_for(lens, example.verdict)} {example.reason}"),
        ]
    case = f"{context}\n\n{question}" if context else question
    messages.append(Message("user", template.format(question=case)))
    return Call(lens.role, tuple(messages), max_tokens=_EXPLANATION_TOKENS)


def answer_for(lens: Lens, verdict: Verdict) -> str:
    return f"{_WORDS[verdict]} idea. {lens.opening}"
