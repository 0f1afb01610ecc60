"""Keeps the history within the model's window, by summarising its older part."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Annotated, Literal

from pydantic import Field

from magi_persona.history.past_turns import shortened
from magi_persona.history.text import BYTES_PER_TOKEN, as_text, tokens_in
from magi_persona.middleware.checkpoints import Steering
from magi_persona.middleware.todos import Plan
from magi_persona.prompting import prompt
from magi_persona.runtime.interruptions import Stop
from magi_persona.runtime.loop import fingerprint
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_shared.contract.base import AnyCase
from magi_shared.models.material import fenced
from magi_shared.models.vocabulary import Call, Message, ModelFailure, ToolResult

_WORDS = {"concise": 300, "detailed": 1200, "technical": 1200}


class Summaries(Middleware):
    tokens: int = Field(170_000, ge=1000)
    keep: int = Field(6, ge=1, description="Messages")
    style: Annotated[Literal["concise", "detailed", "technical"], AnyCase] = "detailed"

    async def before_model(self, run: Run, call: Call) -> Call:
        limit = threshold(self.tokens, run.seat.window(), call)
        size = size_of(call, run.thread.context_tokens)
        if size <= limit or run.thread.unfinished:
            return call
        older, kept = parted(call.messages, self.keep)
        # The goal stays whatever happens, so with little else a summary would gain nothing.
        if tokens_in(older) - tokens_in(run.brief.messages[-1:]) > limit // 10:
            summary = await self._summarise(run, call, older, limit)
            run.report("summary", {"messages": len(older), "tokens": size})
            older = [_opening(run, older, summary)]
        return replace(call, messages=(*older, *fitted(kept, limit // 2)))

    async def _summarise(self, run: Run, call: Call, older: list[Message], limit: int) -> str:
        words = min(_WORDS[self.style], limit // 20)
        asked = prompt("summarise").format(style=prompt(f"summary_{self.style}"), words=words)
        as_sent = run.thread.messages[: len(older)] == older
        if not (as_sent and fingerprint(call) == run.thread.frame):
            older = [replace(message, native=()) for message in older]
        # With the same prompt, tools and messages, the provider reads them all from its cache.
        cached = replace(call, messages=(*older, Message("user", asked)), schema=None)
        try:
            said = await run.seat.caller.aside().call(cached)
            if said.text.strip() and not (said.end.calls or said.end.unfinished):
                return said.text
        except ModelFailure as failure:
            if failure.problem.code not in ("context_too_long", "invalid_output"):
                raise
        # No provider can be relied on to forbid tools, so this time there are none.
        record = fenced("context", as_text(older, limit))
        plain = Call("", (Message("user", f"{record}\n\n{asked}"),), max_tokens=call.max_tokens)
        if not (summary := (await run.ask(plain)).strip()):
            raise Stop("invalid_output", "The history is too long, and the model gave no summary.")
        return summary


def threshold(tokens: int, window: int | None, call: Call) -> int:
    """Lower in a small window, to leave room for an answer and for error in the estimate."""
    if not window:
        return tokens
    answer = call.max_tokens + (call.thinking.budget_tokens if call.thinking else 0)
    return min(tokens, window * 85 // 100, max(window - answer, window // 2))


def size_of(call: Call, counted: int) -> int:
    """The provider's count up to its last answer, if it gave one, and an estimate of the rest."""
    since = takewhile(lambda message: message.role != "assistant", reversed(call.messages))
    return counted + tokens_in(list(since) if counted else call.messages)


def parted(messages: Sequence[Message], keep: int) -> tuple[list[Message], list[Message]]:
    """At least `keep` are kept, from one of the model's own, so no call loses its result."""
    answers = [n for n, message in enumerate(messages) if message.role == "assistant"]
    early = [n for n in answers if n <= len(messages) - keep]
    cut = max(early, default=min(answers, default=0))
    return list(messages[:cut]), list(messages[cut:])


def fitted(messages: Sequence[Message], tokens: int) -> list[Message]:
    """If they take more than `tokens`, their results share that room."""
    count = sum(len(message.results) for message in messages)
    if not count or tokens_in(messages) <= tokens:
        return list(messages)
    share = tokens * BYTES_PER_TOKEN // count

    def cut(result: ToolResult) -> ToolResult:
        chars = len(result.content.encode()[:share].decode(errors="ignore"))
        return replace(result, content=shortened(result.content, chars))

    return [replace(message, results=tuple(map(cut, message.results))) for message in messages]


def _opening(run: Run, older: Sequence[Message], summary: str) -> Message:
    """What must survive is copied by code, and not left to the model."""
    plan = run.state(Plan).in_words()
    parts = [
        run.goal,
        *run.state(Steering).said,
        prompt("summarised"),
        fenced("context", summary),
        plan and f"Your todos:\n{plan}",
    ]
    attachments = tuple(each for message in older for each in message.attachments)
    return Message("user", "\n\n".join(filter(None, parts)), attachments=attachments)
