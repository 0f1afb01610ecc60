"""The call that puts a request to an agent. Pure, but for reading the prompts."""

import re
from collections.abc import Iterator, Sequence

from pydantic_core import to_json

from magi_persona.config.agent import Agent
from magi_persona.history.past_turns import (
    HistoryLimits,
    PastTurn,
    last_ruling,
    messages_of,
    ruling_in_words,
    shortened,
)
from magi_persona.prompting import prompt
from magi_shared.contract.precedents import Precedent
from magi_shared.contract.request import AgentConfig, Request
from magi_shared.contract.result import Vote
from magi_shared.contract.seats import Seat
from magi_shared.domain.ballots import kind_of
from magi_shared.domain.case_state import Claim
from magi_shared.models.material import fenced
from magi_shared.models.vocabulary import Attachment, Call, Message, Thinking

_RULING_CHARS = 100_000
"""A follow-up sees far more of its ruling than the window would show."""
_SHOWN = {"question", "context", "answer", "reason"}


def config_for(agent: Agent, request: Request) -> AgentConfig:
    given = (c for name, c in request.agent_configs.items() if name.upper() == agent.name)
    own = AgentConfig(
        interleaved_thinking=agent.interleaved_thinking,
        thinking_budget_tokens=agent.thinking_budget_tokens,
    )
    return next(given, own)


def first_call(
    agent: Agent,
    claim: Claim,
    seat: Seat,
    earlier: Sequence[PastTurn],
    window: HistoryLimits,
    *,
    has_tools: bool = False,
    attachments: Sequence[Attachment] = (),
    precedents: Sequence[Precedent] = (),
) -> Call:
    """`earlier` is oldest first, and reaches back to the last ruling if this is a follow-up."""
    request, mode = claim.request, claim.mode
    assert request
    config, kind = config_for(agent, request), kind_of(claim.council) if mode == "judge" else None
    system = [
        prompt(kind.prompt if kind else mode).format(
            title=seat.name,
            role=config.role or agent.role,
            role_description=(config.role_description or agent.role_description).strip(),
        ),
        claim.council.instructions.strip() if kind else "",
        kind.briefing(seat) if kind else "",
        prompt("tools") if mode != "task" and (has_tools or agent.web_search) else "",
    ]
    if request.conversation_history is None:
        history = messages_of(earlier, window.chars)
    else:
        history = [Message(said.role, said.content) for said in request.conversation_history]
    # The question goes last: a model attends to it best there, after long material.
    lasting = _lasting_material(claim, earlier)
    fresh = (piece for piece in _material(claim, seat) if piece != lasting)
    asked = "\n\n".join([*_precedents(precedents), *fresh, request.question, *_criteria(request)])
    budget = config.thinking_budget_tokens
    return Call(
        system="\n\n".join(filter(None, system)),
        messages=(*window.over(history), Message("user", asked, attachments=tuple(attachments))),
        schema=kind.schema(seat) if kind else None,
        thinking=Thinking(config.interleaved_thinking, budget) if budget else None,
        max_tokens=agent.max_tokens,
        web_search=agent.web_search,
        material=lasting,
    )


def _lasting_material(claim: Claim, earlier: Sequence[PastTurn]) -> str:
    """What is likely to be sent again. To cache anything else would only cost a quarter more."""
    assert claim.request
    if claim.mode == "followup" and (ruling := last_ruling(earlier)):
        return fenced("ruling", _record_of(ruling))
    if claim.mode == "judge" and claim.council.on_split == "debate" and claim.request.context_text:
        return fenced("context", claim.request.context_text)
    return ""


def _material(claim: Claim, seat: Seat) -> Iterator[str]:
    assert claim.request
    if claim.request.context_text:
        yield fenced("context", claim.request.context_text)
    if claim.route and claim.route.note:
        yield fenced("context", claim.route.note)
    if claim.round > 1 and claim.proposed:
        yield prompt("debate")
        yield fenced("context", _debate(claim.proposed.agent_verdicts, claim.seats, seat))


def _precedents(nearest_first: Sequence[Precedent]) -> Iterator[str]:
    """Each is JSON, so that a case's own words cannot pass for what a person decided."""
    if nearest_first:
        lines = (
            to_json(each.model_dump(include=_SHOWN, exclude_defaults=True)).decode()
            for each in nearest_first
        )
        yield prompt("precedents").format(precedents=fenced("precedents", "\n".join(lines)))


def _debate(votes: Sequence[Vote], seats: Sequence[Seat], own: Seat) -> str:
    """Sorted by their words, with any name struck out, so that nothing tells who spoke."""
    names = sorted({name for seat in seats for name in (seat.name, seat.agent)}, key=len)
    named = re.compile(rf"\b({'|'.join(reversed(names))})\b")
    lines = [
        f"{'You' if vote.agent_name == own.name else 'Another seat'} {_stand(vote)}: "
        + named.sub("[a seat]", " ".join(vote.reasoning.split()))
        for vote in votes
        if not vote.error
    ]
    return "\n".join(sorted(lines))


def _stand(vote: Vote) -> str:
    if vote.scores:
        return "scored " + ", ".join(f"{name} {each.score}" for name, each in vote.scores.items())
    return f"chose {vote.choice}" if vote.choice else f"voted to {vote.verdict}"


def _criteria(request: Request) -> Iterator[str]:
    if request.success_criteria:
        yield "\n- ".join(["The task is done when:", *request.success_criteria])


def _record_of(turn: PastTurn) -> str:
    assert turn.result.final
    parts = [f"The question: {turn.result.question}"]
    if turn.context:
        parts.append(fenced("context", shortened(turn.context, _RULING_CHARS)))
    return "\n\n".join(
        [
            *parts,
            ruling_in_words(turn.result.ruling or turn.result.final, _RULING_CHARS, whole=True),
        ]
    )
