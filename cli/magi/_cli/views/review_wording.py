"""What every format of a review says in the same words. All of it is plain text."""

import re

from magi_shared.contract.findings import Finding, LeftOut, Review
from magi_shared.contract.result import Final, Result

_LEFT_OUT = {
    "lock": "Lock files",
    "generated": "Generated",
    "vendored": "Vendored",
    "binary": "Binary",
    "submodule": "Submodules",
    "excluded": "Excluded",
    "size": "Not read, being too large",
    "budget": "Not read, for want of budget",
    "failure": "Not read by enough seats",
}
# A fence would end the code early, GitLab may obey a line that starts with a slash, and control
# characters make code read otherwise than it runs.
_UNFIT_TO_APPLY = re.compile(
    r"```|^\s*/[a-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", re.I | re.M
)
_LONGEST_SUGGESTION = 5000


def ruling(result: Result) -> Final | None:
    return result.ruling


def why_undecided(result: Result) -> str:
    return result.error.message if result.error else f"The case is {result.status}."


def place(finding: Finding) -> str:
    last = f"-{finding.end_line}" if finding.end_line > finding.line else ""
    return f"{finding.path}:{finding.line}{last}"


def provenance(finding: Finding) -> str:
    """Who says so, and what became of it."""
    facts = [f"found by {' and '.join(finding.seats) or 'the secret detector'}"]
    if finding.confirmed_by:
        facts.append(f"confirmed by {finding.confirmed_by}")
    if finding.old_line is not None:
        facts.append("about removed code")
    states = {"open": "still open", "refuted": "refuted", "unchecked": "not checked"}
    if finding.state in states:
        facts.append(states[finding.state])
    return ", ".join(facts)


def replacement(finding: Finding) -> str | None:
    """The suggestion, with no last line end, if it is fit to be applied with one click."""
    if finding.suggestion is None or len(finding.suggestion) > _LONGEST_SUGGESTION:
        return None
    code = finding.suggestion.replace("\r\n", "\n").removesuffix("\n")
    return None if _UNFIT_TO_APPLY.search(code) else code


def left_out(files: LeftOut, most: int) -> str:
    named = files.paths[:most]
    more = f" and {files.count - len(named):,} more" if files.count > len(named) else ""
    paths = f"{', '.join(named)}{more}" if named else counted(files.count, "file")
    return f"{_LEFT_OUT.get(files.reason, files.reason)}: {paths}"


def scope(review: Review) -> str:
    since = ", going on from the last review" if review.previous else ""
    told = f"Reviewed {short(review.base)}..{short(review.head)}{since}."
    if review.omitted:
        told += f" There was no room for {counted(review.omitted, 'lesser finding')}."
    return told


def short(commit: str) -> str:
    return commit[:10]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
