"""The nearest thing to a wish for extended thinking that each model accepts."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from magi_shared.contract.model_options import ModelOptions
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.vocabulary import Call, Thinking

Effort = Literal["low", "medium", "high"]

# An effort sets no limit, so an answer needs room after however much thinking it brings.
ROOM: dict[Effort, int] = {"low": 8_000, "medium": 16_000, "high": 32_000}
SMALLEST_BUDGET = 1024

CLAUDE_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d+)(?:[-.](\d{1,2})\b)?")
OPENAI_REASONER = re.compile(r"gpt-[5-9]|o\d")
OPENAI_FIXED_EFFORT = re.compile(r"-(chat|pro|search)\b")
OTHER_REASONER = re.compile(
    r"qwen3(?!-coder)|qwq|deepseek-r|gpt-oss|magistral|thinking|gemini-(2\.5|[3-9])", re.I
)


@dataclass(frozen=True)
class ClaudeThinking:
    max_tokens: int
    config: dict[str, Any] = field(default_factory=dict)
    effort: Effort | None = None
    beta: str | None = None


@dataclass(frozen=True)
class OpenAIThinking:
    max_tokens: int
    reasons: bool = False
    """It is one of OpenAI's reasoning models, which take other fields than the rest."""
    effort: Effort | None = None


def can_think(spec: ModelSpec) -> bool:
    """Whether the model is known, by its name, to have extended thinking."""
    if version := claude_version(spec.id):
        return version >= (3, 7)
    return bool(OPENAI_REASONER.match(spec.id) or OTHER_REASONER.search(spec.id))


def for_claude(model_id: str, call: Call) -> ClaudeThinking:
    version, wish = claude_version(model_id), call.thinking
    # From version 5 a model may think unasked and refuse to stop, so it gets the lowest effort.
    if wish is None and (version is None or version < (5, 0)):
        return ClaudeThinking(call.capped(call.max_tokens))
    if wish and version and version <= (4, 5):
        budget = min(max(wish.budget_tokens, SMALLEST_BUDGET), ROOM["high"])
        beta = "interleaved-thinking-2025-05-14" if wish.interleaved else None
        config = {"type": "enabled", "budget_tokens": budget}
        return ClaudeThinking(call.capped(call.max_tokens + budget), config, beta=beta)
    effort = _effort(wish)
    # Without `display`, the thinking blocks come empty.
    config = {"type": "adaptive", "display": "summarized"}
    return ClaudeThinking(call.capped(call.max_tokens + ROOM[effort]), config, effort)


def for_openai(spec: ModelSpec, options: ModelOptions, call: Call) -> OpenAIThinking:
    effort = _effort(call.thinking)
    if options.reasons or (options.reasons is None and OPENAI_REASONER.match(spec.id)):
        fixed = OPENAI_FIXED_EFFORT.search(spec.id)
        limit = options.capped(call.capped(call.max_tokens + ROOM[effort]))
        return OpenAIThinking(limit, reasons=True, effort=None if fixed else effort)
    # Other servers disagree on how to ask, and some refuse an effort. Their default stands.
    room = ROOM["low"] if can_think(spec) else 0
    return OpenAIThinking(options.capped(call.capped(call.max_tokens + room)))


def _effort(wish: Thinking | None) -> Effort:
    if wish is None or wish.budget_tokens < 4000:
        return "low"
    return "medium" if wish.budget_tokens < 16_000 else "high"


def claude_version(model_id: str) -> tuple[int, int] | None:
    found = CLAUDE_VERSION.search(model_id)
    return (int(found[1]), int(found[2] or 0)) if found else None
