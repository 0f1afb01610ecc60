"""A case in Markdown, as a decision record or a comment. What others wrote stays text."""

import html
import re
from collections.abc import Iterator

from magi_shared.contract.history import Listed, votes_in
from magi_shared.contract.result import Result, Vote

# What marks up within a line, with the addresses that GitHub would turn into links.
_INLINE = re.compile(r"[\\`*_\[\]#|~${}@]|:(?=//)|(?<=www)\.", re.IGNORECASE)
# GitHub looks for mentions and references in the rendered text, where no backslash is left.
_REFERENCE = re.compile(r"@(?=\S)|(?:#|GH-)(?=\d)", re.IGNORECASE)
_PLAIN_URL = re.compile(r"https?://[\w.:/#~%-]+", re.ASCII)
_LINE_START = re.compile(r"^(?:\d+(?=[.)])|(?=[-+=:]))")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def document(result: Result) -> str:
    return "\n\n".join(_blocks(result)) + "\n"


def comment(result: Result) -> str:
    """For a pull request: the outcome first, and the votes folded away."""
    return "\n\n".join(_comment_blocks(result))


def _comment_blocks(result: Result) -> Iterator[str]:
    final = result.final if result.status == "completed" else None
    outcomes = {"waiting": "waiting for a person", "completed": "answered", "failed": "no decision"}
    outcome = f"{final.verdict} ({final.label})" if final else outcomes.get(result.status)
    yield f"### MAGI: {_inline(outcome or result.status)}"
    if result.notice:
        yield f"**Notice:** {_inline(result.notice)}"
    if result.error:
        yield _quoted(f"{result.error.message} ({result.error.code})")
    if final:
        yield _quoted(final.summary)
    if result.proposed:
        yield from _section("There is no ruling yet. By the count alone:", result.proposed.summary)
    if result.waiting and _PLAIN_URL.fullmatch(result.waiting.url):
        yield f"To act on it: <{result.waiting.url}>"
    yield from _answers(result, "####")
    if votes := result.votes or votes_in(result):
        yield "<details><summary>Votes</summary>"
        yield from _votes(result, votes, "####")
        yield "</details>"
    yield f"<sub>Case {_inline(result.case_id)} · cost {_inline(_cost(result))}</sub>"


def _blocks(result: Result) -> Iterator[str]:
    yield f"# Case {_inline(result.case_id)}"
    if result.notice:
        yield f"**Notice:** {_inline(result.notice)}"
    yield "\n".join(f"- **{name}:** {_inline(value)}" for name, value in _facts(result))
    yield from _section("## Question", result.question)
    if result.error:
        yield from _section("## Failure", f"{result.error.message} ({result.error.code})")
    if result.final:
        yield from _section("## Ruling", result.final.summary)
    if votes := result.votes or votes_in(result):
        yield "## Votes"
        yield from _votes(result, votes, "###")
    yield from _answers(result, "##")


def _votes(result: Result, votes: list[Vote], level: str) -> Iterator[str]:
    final = result.final
    for vote in votes:
        yield f"{level} {_inline(vote.agent_name)}: {_inline(vote.verdict)}"
        about = {
            "Confidence": vote.confidence is not None and f"{vote.confidence:.0%}",
            "Cause": vote.error and vote.error.code,
            "Model": vote.model,
            "Debate": final and vote.agent_name in final.changed and "changed sides",
        }
        yield "\n".join(f"- **{name}:** {_inline(value)}" for name, value in about.items() if value)
        yield _quoted(vote.reasoning)
    for seat in final.not_cast if final else ():
        yield f"{level} {_inline(seat)}: not cast"


def _answers(result: Result, level: str) -> Iterator[str]:
    for persona, response in (result.responses or {}).items():
        yield from _section(f"{level} {_inline(persona.upper())}", response)
    if result.response:
        yield from _section(f"{level} Answer", result.response)


def _cost(result: Result) -> str:
    usage = result.usage
    cost = "unknown" if usage.cost_usd is None else f"{usage.cost_usd:.4f} USD"
    return f"{cost} ({usage.input_tokens:,} tokens in, {usage.output_tokens:,} out)"


def _facts(result: Result) -> Iterator[tuple[str, str]]:
    if final := result.final:
        count, split = final.vote_count, ", a split" if Listed.of(result).split else ""
        yield "Ruling", f"{final.verdict} ({final.label}), by {final.decided_by}"
        yield (
            "Count",
            f"{count.approve} for, {count.reject} against, {count.abstain} abstained{split}",
        )
    yield "Status", result.status
    yield "Asked", f"{result.timestamp:%Y-%m-%d %H:%M:%S %Z}, in {result.mode} mode"
    yield "Cost", _cost(result)
    yield "Conversation", result.conversation_id
    yield "Request SHA-256", result.request_sha256


def _section(heading: str, text: str) -> tuple[str, str]:
    return heading, _quoted(text)


def _quoted(text: str) -> str:
    """Two spaces keep a line's end. Indentation is of no-break spaces, which start no code."""
    lines = []
    for line in text.strip().expandtabs(4).splitlines():
        indent = "\u00a0" * (len(line) - len(line.lstrip()))
        shown = _LINE_START.sub(r"\g<0>\\", _inline(line))
        lines.append(f"> {indent}{shown}  " if shown else ">")
    return "\n".join(lines).rstrip(" ")


def _inline(text: str) -> str:
    one_line = _CONTROLS.sub("\ufffd", " ".join(text.split()))
    unlinked = _REFERENCE.sub("\\g<0>\u200b", one_line)
    return html.escape(_INLINE.sub(r"\\\g<0>", unlinked), quote=False)
