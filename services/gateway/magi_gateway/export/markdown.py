"""A case as a decision record in Markdown. What users and models wrote stays text."""

import html
import re
from collections.abc import Iterator

from magi_shared.contract.history import Listed, votes_in
from magi_shared.contract.result import Result

# What marks up within a line, with the addresses that GitHub would turn into links.
_INLINE = re.compile(r"[\\`*_\[\]#|~${}@]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_LINE_START = re.compile(r"^(?:\d+(?=[.)])|(?=[-+=:]))")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def record(result: Result) -> str:
    return "\n\n".join(_blocks(result)) + "\n"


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
    if votes := votes_in(result):
        yield "## Votes"
    for vote in votes:
        yield f"### {_inline(vote.agent_name)}: {_inline(vote.verdict)}"
        about = {
            "Confidence": vote.confidence is not None and f"{vote.confidence:.0%}",
            "Cause": vote.error and vote.error.code,
            "Model": vote.model,
        }
        yield "\n".join(f"- **{name}:** {_inline(value)}" for name, value in about.items() if value)
        yield _quoted(vote.reasoning)
    for persona, response in (result.responses or {}).items():
        yield from _section(f"## {_inline(persona.upper())}", response)
    if result.response:
        yield from _section("## Answer", result.response)


def _facts(result: Result) -> Iterator[tuple[str, str]]:
    if final := result.final:
        count, split = final.vote_count, ", a split" if Listed.of(result).split else ""
        yield "Ruling", f"{final.verdict} ({final.label}), by {final.decided_by}"
        yield (
            "Count",
            f"{count.approve} for, {count.reject} against, {count.abstain} abstained{split}",
        )
    usage = result.usage
    cost = "unknown" if usage.cost_usd is None else f"{usage.cost_usd:.4f} USD"
    yield "Status", result.status
    yield "Asked", f"{result.timestamp:%Y-%m-%d %H:%M:%S %Z}, in {result.mode} mode"
    yield "Cost", f"{cost} ({usage.input_tokens:,} tokens in, {usage.output_tokens:,} out)"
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
    return html.escape(_INLINE.sub(r"\\\g<0>", one_line), quote=False)
