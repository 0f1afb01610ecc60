"""A review in Markdown: its summary, and a comment for one finding. Models' words stay text."""

import re
from collections.abc import Collection, Iterable, Iterator

from magi._cli.views import review_wording as wording
from magi_gateway.export.escaping import inline, quoted
from magi_shared.contract.findings import Finding, Review
from magi_shared.contract.result import Final, Result

# GitHub takes 65,536 characters. GitLab and Gitea take more.
MAX_BYTES = 60_000

_CODE_SPAN = re.compile(r"(?<!\\`)\\`((?:(?!\\`).)+?)(?<!\\)\\`(?!\\`)")
_HOW_TO_DISMISS = "To dismiss a finding, comment <code>magi dismiss ID REASON</code>."


def summary(result: Result, commented: Collection[str] | None = None) -> str:
    """`commented` is given for a pull request. Those findings have comments, so they get a line."""
    final = wording.ruling(result)
    if not (final and final.review):
        return f"{undecided(wording.why_undecided(result))}\n\n<sub>{_receipt(result)}</sub>"
    for most in (200, 50, 20, 10, 5, 2, 1, 0):
        text = "\n\n".join(_blocks(result, final, final.review, commented, most))
        if len(text.encode()) <= MAX_BYTES:
            break
    return text


def undecided(why: str) -> str:
    return f"### MAGI review: no decision\n\n{_prose(why)}"


def under_way(commit: str) -> str:
    return (
        "### MAGI review: no decision yet\n\n"
        f"A review of {inline(wording.short(commit))} began. "
        "If its job has ended, run the job again."
    )


def comment(finding: Finding, suggestion_tag: str) -> str:
    dismiss = f"If this is wrong, reply <code>magi dismiss {inline(finding.id)} REASON</code>."
    about = f"<sub>{_line(_sentence(wording.provenance(finding)))} {dismiss}</sub>"
    return "\n\n".join([_title(finding), *_explanation(finding, suggestion_tag), about])


def closing(finding: Finding | None, commit: str) -> str:
    """One line, to go above the comment on a finding that no longer stands."""
    at = inline(wording.short(commit))
    if finding is None:
        return f"**No longer raised** in the review of {at}."
    outcome = f"**Fixed** as of {at}." if finding.state == "fixed" else "**Dismissed.**"
    return f"{outcome} {_line(finding.note or '')}".rstrip()


def _blocks(
    result: Result, final: Final, review: Review, commented: Collection[str] | None, most: int
) -> Iterator[str]:
    """No list has more than `most` entries."""
    yield f"### MAGI review: {inline(final.verdict)} ({inline(final.label)})"
    if result.notice:
        yield f"**Notice:** {_line(result.notice, 1000)}"
    yield _prose(final.summary)
    for finding in final.findings[:most]:
        yield from _entry(finding, in_full=finding.id not in (commented or ()))
    yield from _rest(len(final.findings) - most)
    for files in review.left_out:
        if files.holds:
            yield _line(wording.left_out(files, most), 100 * most + 100)
    for heading, findings in (("Fixed", review.fixed), ("Dismissed", review.dismissed)):
        lines = [f"- {_title(one)} {_where(one)}{_noted(one)}" for one in findings[:most]]
        yield from _folded(heading, len(findings), ["\n".join(lines), *_rest(len(findings) - most)])
    lone = [block for one in review.unconfirmed[:most] for block in _entry(one, in_full=True)]
    count = len(review.unconfirmed)
    yield from _folded("With no second voice", count, [*lone, *_rest(count - most)])
    skipped = [files for files in review.left_out if not files.holds]
    lines = [f"- {_line(wording.left_out(files, most), 100 * most + 100)}" for files in skipped]
    yield from _folded("Files left out", sum(files.count for files in skipped), ["\n".join(lines)])
    hint = f" {_HOW_TO_DISMISS}" if commented is not None and final.findings else ""
    yield f"<sub>{inline(wording.scope(review))}{hint} {_receipt(result)}</sub>"


def _receipt(result: Result) -> str:
    cost = result.usage.cost_usd
    return inline(f"Case {result.case_id}{'' if cost is None else f' cost {cost:.4f} USD'}.")


def _entry(finding: Finding, in_full: bool) -> Iterator[str]:
    about = f"{_line(wording.provenance(finding))} · {inline(finding.id)}"
    yield f"{_title(finding)}<br>\n<sub>{_where(finding)} · {about}</sub>"
    if in_full:
        yield from _explanation(finding, suggestion_tag="")
        if finding.state == "refuted" and finding.note:
            yield f"Why it was refuted: {_line(finding.note, 1000)}"


def _explanation(finding: Finding, suggestion_tag: str) -> Iterator[str]:
    if finding.detail.strip():
        yield _prose(finding.detail)
    code = wording.replacement(finding)
    if code is not None and suggestion_tag:
        yield f"```{suggestion_tag}\n{code}\n```" if code else f"```{suggestion_tag}\n```"
    elif code:
        yield f"Suggested for {_where(finding)}:\n\n```\n{code}\n```"
    elif finding.suggestion:
        yield f"Suggested for {_where(finding)}:\n\n{quoted(_cut(finding.suggestion, 2000))}"


def _title(finding: Finding) -> str:
    return f"**{finding.severity.capitalize()}:** {_line(finding.title)}"


def _where(finding: Finding) -> str:
    return f"<code>{inline(_cut(wording.place(finding), 300))}</code>"


def _noted(finding: Finding) -> str:
    return f" {_line(finding.note)}" if finding.note else ""


def _folded(heading: str, count: int, blocks: Iterable[str]) -> Iterator[str]:
    if count:
        yield f"<details><summary>{heading} ({count:,})</summary>"
        yield from filter(None, blocks)
        yield "</details>"


def _rest(count: int) -> Iterator[str]:
    if count > 0:
        yield f"There is no room here for {count:,} more. <code>--format json</code> has them all."


def _line(text: str, limit: int = 300) -> str:
    return _with_code(inline(_cut(text, limit)))


def _prose(text: str) -> str:
    return _with_code(quoted(_cut(text, 2000)))


def _with_code(escaped: str) -> str:
    """Models put names in backticks. What is between them is already escaped, and stays so."""
    return _CODE_SPAN.sub(r"<code>\1</code>", escaped)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
