"""What a code review finds, and what it did and did not read."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from magi_shared.contract.base import AnyCase, Frozen, Strict

Severity = Literal["low", "medium", "high"]
SEVERITIES: tuple[Severity, ...] = ("low", "medium", "high")


class ReviewOptions(Strict):
    """How to review the `Change` that is the request's one attachment."""

    fail_on: Annotated[Severity, AnyCase] = Field("high", description="The least that rejects it")
    part_size: int = Field(48_000, ge=2000, le=400_000, description="Characters read in one call")
    tools: StrictBool = Field(
        False, description="The client stays to answer `read_file` and `search_code`"
    )


class Finding(Frozen):
    """One fault. Its title, detail, suggestion and note are a model's words."""

    id: str = Field("", description="It stays the same in later reviews. A seat's own has none")
    path: str
    line: int = Field(description="In the new file. For removed code, the line at the removal")
    end_line: int
    quote: str = Field(description="The code at fault")
    severity: Severity
    title: str
    detail: str
    suggestion: str | None = Field(None, description="To replace `line` to `end_line`, whole")
    old_line: int | None = Field(None, description="Where the quote was, if it is removed code")
    seats: list[str] = Field([], description="Those that made it. None did for a secret")
    confirmed_by: str | None = Field(None, description="The second voice for a lone finding")
    state: str = Field(
        "new",
        description="new, open (from an earlier review), refuted, unchecked, fixed, dismissed",
    )
    note: str | None = Field(None, description="Why it was confirmed, refuted, fixed or dismissed")

    def reaches(self, severity: Severity) -> bool:
        return SEVERITIES.index(self.severity) >= SEVERITIES.index(severity)


class Check(Frozen):
    """A seat's word on a finding that was put to it."""

    id: str
    holds: bool
    reason: str


class LeftOut(Frozen):
    """Files that were not read, for one reason."""

    reason: str = Field(
        description="lock, generated, vendored, binary, submodule, excluded; "
        "or, holding the review: size, budget, failure"
    )
    count: int
    paths: list[str] = Field(description="Fewer than `count`, if there are very many")

    @property
    def holds(self) -> bool:
        """It is source that should have been read."""
        return self.reason in ("size", "budget", "failure")


class Review(Frozen):
    """All of a review but the findings that stand, which are in `final.findings`."""

    base: str = Field(description="The merge base")
    head: str = Field(description="The reviewed commit, or the tree of what was staged")
    change: str = Field(description="The attachment that holds what was reviewed, as a `Change`")
    fail_on: Severity
    previous: str | None = Field(None, description="The case that this one goes on from")
    files_read: int = 0
    parts: int = 0
    left_out: list[LeftOut] = []
    unconfirmed: list[Finding] = Field([], description="With one voice: refuted or unchecked")
    fixed: list[Finding] = Field([], description="Of the previous review's")
    dismissed: list[Finding] = Field([], description="By a person, in any earlier review")
    dropped: int = Field(0, description="How many quoted code that is not there")
    omitted: int = Field(0, description="How many of the least severe did not fit the result")
