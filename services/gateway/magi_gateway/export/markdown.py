"""A case in Markdown, as a decision record or a comment. What others wrote stays text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from magi_gateway.export.escaping import inline, quoted
from magi_gateway.export.exported import Exported
from magi_shared.contract.history import Listed, votes_in
from magi_shared.contract.request import as_text
from magi_shared.contract.result import Final, Result, Vote, voted_final
from magi_shared.domain.wording import in_full, is_japanese, position

COMMENT_CHARS = 65_536
"""GitHub refuses a longer one."""

_PLAIN_URL = re.compile(r"https?://[\w.:/#~%-]{1,2000}", re.ASCII)


def document(result: Exported) -> str:
    return "\n\n".join(_Writer(result).record(as_text(result.context))) + "\n"


def comment(result: Result) -> str:
    """For a pull request: the outcome first, and the votes folded away."""
    text_chars = COMMENT_CHARS
    while True:
        written = "\n\n".join(_Writer(result, text_chars).comment())
        # Counted as UTF-16 counts, which is never less, with room for a line or two around it.
        if (size := len(written.encode("utf-16-le")) // 2 + 500) <= COMMENT_CHARS:
            return written
        text_chars = int(0.9 * text_chars * COMMENT_CHARS / size)


@dataclass(frozen=True)
class _Writer:
    result: Result
    text_chars: int | None = None
    """The most that is shown of any one text."""

    def comment(self) -> Iterator[str]:
        result = self.result
        final = result.ruling
        outcomes = {
            "waiting": "waiting for a person",
            "completed": "answered",
            "failed": "no decision",
        }
        label = f" ({final.label})" if final and is_japanese(result.question) else ""
        outcome = _ruling(final) + label if final else outcomes.get(result.status, result.status)
        yield f"### MAGI: {inline(outcome)}"
        yield from self._notice()
        if result.error:
            yield self._quoted(f"{result.error.message} ({result.error.code})")
        if final:
            yield self._quoted(final.summary)
        if result.proposed:
            yield "There is no ruling yet. By the count alone:"
            yield self._quoted(result.proposed.summary)
        if result.waiting and _PLAIN_URL.fullmatch(result.waiting.url):
            yield f"To act on it: <{result.waiting.url}>"
        yield from self._answers("####")
        if result.votes or votes_in(result):
            yield "<details><summary>Votes</summary>"
            yield from self._votes("####")
            yield "</details>"
        yield f"<sub>Case {inline(result.case_id)} · cost {inline(_cost(result))}</sub>"

    def record(self, context: str) -> Iterator[str]:
        result = self.result
        yield f"# Case {inline(result.case_id)}"
        yield from self._notice()
        yield "\n".join(f"- **{inline(name)}:** {inline(value)}" for name, value in _facts(result))
        yield from self._section("## Question", result.question)
        if context:
            yield from self._section("## What was judged", context)
        if result.error:
            yield from self._section("## Failure", f"{result.error.message} ({result.error.code})")
        if final := voted_final(result):
            yield from self._section("## Ruling", (result.ruling or final).summary)
        if result.votes or votes_in(result):
            yield "## Votes"
            yield from self._votes("###")
        yield from self._answers("##")

    def _notice(self) -> Iterator[str]:
        if self.result.notice:
            yield f"**Notice:** {inline(self._cut(self.result.notice))}"

    def _votes(self, level: str) -> Iterator[str]:
        final = self.result.final
        for vote in self.result.votes or votes_in(self.result):
            yield f"{level} {inline(vote.agent_name)}: {inline(self._cut(position(vote)))}"
            yield "\n".join(self._about(vote))
            yield self._quoted(in_full(vote))
        if final:
            yield from (f"{level} {inline(seat)}: not cast" for seat in final.not_cast)
            yield from (f"{level} {inline(seat)}: not asked" for seat in final.not_asked)

    def _about(self, vote: Vote) -> Iterator[str]:
        final = self.result.final
        about = {
            "Confidence": vote.confidence is not None and f"{vote.confidence:.0%}",
            "Cause": vote.error and vote.error.code,
            "Model": vote.model,
            "Debate": final and vote.agent_name in final.changed and "changed sides",
        }
        return (f"- **{name}:** {inline(self._cut(text))}" for name, text in about.items() if text)

    def _answers(self, level: str) -> Iterator[str]:
        for persona, response in (self.result.responses or {}).items():
            yield from self._section(f"{level} {inline(persona.upper())}", response)
        if self.result.response:
            yield from self._section(f"{level} Answer", self.result.response)

    def _section(self, heading: str, text: str) -> tuple[str, str]:
        return heading, self._quoted(text)

    def _quoted(self, text: str) -> str:
        return quoted(self._cut(text))

    def _cut(self, text: str) -> str:
        if self.text_chars is None or len(text) <= self.text_chars:
            return text
        return f"{text[: self.text_chars]}… (the rest is in the case)"


def _ruling(final: Final) -> str:
    return f"{final.verdict}, {final.choice}" if final.choice else final.verdict


def _cost(result: Result) -> str:
    usage = result.usage
    cost = "unknown" if usage.cost_usd is None else f"{usage.cost_usd:.4f} USD"
    return f"{cost} ({usage.input_tokens:,} tokens in, {usage.output_tokens:,} out)"


def _count(final: Final) -> str:
    count = final.vote_count
    sides = [f"{count.approve} for", f"{count.reject} against"]
    if final.choice_count is not None:
        sides = [f"{seats} for {option}" for option, seats in final.choice_count.items()]
    return ", ".join([*sides, f"{count.abstain} abstained", *["a split"] * final.split])


def _facts(result: Result) -> Iterator[tuple[str, str]]:
    if final := result.final:
        yield "Ruling", f"{_ruling(final)} ({final.label}), by {final.decided_by}"
        yield "Count", _count(final)
    if (later := result.overruling) and result.ruling:
        yield "Overruled", f"to {_ruling(result.ruling)}, by {later.by}, on {later.ts:%Y-%m-%d}"
    if council := Listed.of(result).council:
        yield "Council", council
    yield "Status", result.status
    yield "Asked", f"{result.timestamp:%Y-%m-%d %H:%M:%S %Z}, in {result.mode} mode"
    yield "Cost", _cost(result)
    yield "Conversation", result.conversation_id
    yield "Request SHA-256", result.request_sha256
    if result.metadata:
        yield "Metadata", ", ".join(f"{key}={value}" for key, value in result.metadata.items())
