"""What a script sees of a call, and what it may answer."""

import asyncio
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]


class Use(NamedTuple):
    """A tool call. A plain `(name, input)` will do."""

    name: str
    input: Json | str
    """Text is sent as it is, JSON or not."""
    id: str | None = None
    """None is for the server to choose, and "" leaves it out."""

    @property
    def arguments(self) -> str:
        return self.input if isinstance(self.input, str) else json.dumps(self.input)


class Result(NamedTuple):
    name: str
    content: str
    is_error: bool


class Search(NamedTuple):
    """A web search that Claude runs by itself. The reply's text cites the pages."""

    query: str
    urls: Sequence[str] | None
    """None leaves the search without a result, as before a `pause_turn`."""


@dataclass(frozen=True)
class Seen:
    """A valid call, in the same terms whatever its wire format."""

    body: Json
    model: str
    system: str
    messages: list[tuple[str, str]]
    schema: Json | None
    tools: dict[str, Json]
    """Those on offer: the schema of each, by its name."""
    results: list[Result]
    """Of the tool calls in the model's last turn."""
    files: list[tuple[str, bytes]]
    """Images and PDFs, with their media types. Attached text is in `messages`."""
    input_tokens: int
    cache_read: int = 0
    cache_write: int = 0

    @property
    def prompt(self) -> str:
        """The user's last words."""
        return next((text for role, text in reversed(self.messages) if role == "user" and text), "")

    @property
    def step(self) -> int:
        """How many turns the model has had in these messages."""
        return sum(role == "assistant" for role, _ in self.messages)

    @property
    def persona(self) -> str | None:
        found = re.search("MELCHIOR|BALTHASAR|CASPER", self.system)
        return found[0] if found else None


@dataclass(frozen=True)
class Reply:
    text: str = ""
    reasoning: str = ""
    calls: Sequence[Use | tuple[str, Json | str]] = ()
    searches: Sequence[Search] = ()
    redacted: bool = False
    """Claude's answer opens with a block of redacted thinking."""
    seconds: float = 0.0
    """The first delta goes at once, and the last after this long."""
    deltas: int = 8
    stop: str = "end_turn"
    """One of Anthropic's stop reasons. Calls make it `tool_use`, and OpenAI's route translates."""
    status: int = 200
    error_message: str | None = None
    retry_after: float | None = None
    fault: Literal["silence", "drop", "end_early", "error_event"] | None = None
    """Strikes half way through the text."""
    gate: asyncio.Event | None = None
    """The stream pauses half way through the text until this is set."""
    pings: Sequence[float] = ()
    """Half way through the text, a ping is sent after each of these pauses."""
    headers: Mapping[str, str] = field(default_factory=dict)
    raw: bytes | None = None
    """A recorded body, to send as it is."""

    @property
    def uses(self) -> list[Use]:
        return [Use(*call) for call in self.calls]

    @property
    def stop_reason(self) -> str:
        return "tool_use" if self.calls and self.stop == "end_turn" else self.stop

    @property
    def output_tokens(self) -> int:
        return tokens(self.reasoning + self.text + "".join(use.arguments for use in self.uses))


Script = Callable[[Seen], Reply]


def tokens(text: str) -> int:
    return len(text) // 4 + 1


def vote(
    verdict: str = "approve",
    *,
    confidence: float = 0.8,
    analysis: str = (
        "I weighed what could go wrong against what there is to gain, and looked at who would "
        "bear the cost of a mistake and at how easily it could be undone."
    ),
    rationale: str = "The evidence points one way.",
    choice: str | None = None,
    scores: Mapping[str, int] | None = None,
    **reply_fields: Any,
) -> Reply:
    """A reply that fills in a ballot. A `choice` or `scores` takes the place of the verdict."""
    marks: Json = {"choice": choice} if choice else {"verdict": verdict}
    if scores:
        marks = {"scores": {n: {"reason": f"It earns {s}.", "score": s} for n, s in scores.items()}}
    ballot = {"analysis": analysis, **marks, "rationale": rationale, "confidence": confidence}
    return Reply(json.dumps(ballot, ensure_ascii=False), **reply_fields)


def scripted_verdict(question: str, persona: str | None) -> str:
    """A persona approves, unless the question holds a marker such as `[MELCHIOR:reject]`."""
    return "reject" if f"[{persona}:reject]" in question else "approve"


def default(seen: Seen) -> Reply:
    """Vote by the question's markers when there is a schema, and answer in prose otherwise.

    `[CASPER:P2]` chooses P2, in place of the first option by the alphabet. `[CASPER:2]` scores
    every criterion 2, in place of 4.
    """
    if seen.schema is None:
        return Reply(f"This is {seen.persona or 'the model'}. I would go ahead, with care.")
    fields = seen.schema.get("properties", {})
    marked = re.findall(rf"\[{seen.persona}:([^]]+)]", seen.prompt)
    if "choice" in fields:
        return vote(choice=marked[0] if marked else min(fields["choice"]["enum"]))
    if "scores" in fields:
        score = int(marked[0]) if marked else 4
        return vote(scores=dict.fromkeys(fields["scores"]["properties"], score))
    return vote(scripted_verdict(seen.prompt, seen.persona))
