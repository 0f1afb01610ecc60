"""The call that puts a request to an agent. Pure, but for reading the prompts."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from magi_persona.agent import Agent
from magi_persona.ballot import Ballot
from magi_persona.history import (
    Turn,
    Window,
    fenced,
    last_ruling,
    messages_of,
    ruling_in_words,
    shortened,
)
from magi_shared.contract.request import AgentConfig, Request
from magi_shared.models.vocabulary import Call, Message, Thinking

_RULING_CHARS = 100_000
"""A follow-up sees far more of its ruling than the window would show."""

_BALLOT = Ballot.model_json_schema() | {"required": list(Ballot.model_fields)}


@cache
def prompt(name: str) -> str:
    return (files("magi_persona") / "prompts" / f"{name}.txt").read_text("utf-8").strip()


def config_for(agent: Agent, request: Request) -> AgentConfig:
    given = (c for name, c in request.agent_configs.items() if name.upper() == agent.name)
    return next(given, AgentConfig())


def brief(agent: Agent, request: Request, earlier: Sequence[Turn], window: Window) -> Call:
    """`earlier` is oldest first, and reaches back to the last ruling if this is a follow-up."""
    config = config_for(agent, request)
    system = prompt(request.mode).format(
        title=agent.title,
        role=config.role or agent.role,
        role_description=(config.role_description or agent.role_description).strip(),
    )
    if request.conversation_history is None:
        history = messages_of(earlier, window.chars)
    else:
        history = [Message(said.role, said.content) for said in request.conversation_history]
    parts = [fenced("context", request.context)] if request.context else []
    if request.mode == "followup" and (ruling := last_ruling(earlier)):
        parts.insert(0, fenced("ruling", _record_of(ruling)))
    budget = config.thinking_budget_tokens
    return Call(
        system=system,
        # The question goes last: a model attends to it best there, after long material.
        messages=(*window.over(history), Message("user", "\n\n".join([*parts, request.question]))),
        schema=_BALLOT if request.mode == "judge" else None,
        thinking=Thinking(config.interleaved_thinking, budget) if budget else None,
    )


def _record_of(turn: Turn) -> str:
    assert turn.result.final
    parts = [f"The question: {turn.result.question}"]
    if turn.context:
        parts.append(fenced("context", shortened(turn.context, _RULING_CHARS)))
    return "\n\n".join([*parts, ruling_in_words(turn.result.final, _RULING_CHARS)])
