"""What the rules say of a call, and of each part of it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Permission = Literal["allow", "ask", "deny"]
Outcome = Permission | Literal["pass"]
"""`pass` sends the call up the ladder."""
Part = tuple[str, ...]
"""The words of the command that a finding is about, if it is about one."""

_STRONGEST_FIRST: tuple[Outcome, ...] = ("deny", "ask", "pass", "allow")


class Finding(NamedTuple):
    outcome: Outcome
    reason: str
    words: Part = ()


class BadInput(ValueError):
    """A hook's input, or a file of rules. The contract's `Refusal` would take long to import."""


class NotRoutine(Exception):
    """The rules cannot allow this, for the reason given."""


def overall(findings: Sequence[Finding]) -> Finding:
    """A call is allowed only if every part of it is."""
    for outcome in _STRONGEST_FIRST:
        if reasons := [each.reason for each in findings if each.outcome == outcome]:
            return Finding(outcome, "; ".join(dict.fromkeys(reasons)))
    return Finding("pass", "there is no command")
