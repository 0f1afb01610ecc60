"""A change to a repository, as it is sent for review: one JSON attachment, with secrets masked."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, StringConstraints

from magi_shared.contract.base import Frozen
from magi_shared.contract.findings import Finding


class Line(NamedTuple):
    sign: str
    old: int
    new: int
    """A line that one side lacks has the number of that side's next line."""
    text: str


class Hunk(Frozen):
    heading: str = Field("", description="The enclosing function, if it starts above the hunk")
    old_start: int
    new_start: int
    lines: list[Annotated[str, StringConstraints(pattern=r"^[-+ ]")]] = Field(
        min_length=1, description="Each starts with +, - or a space"
    )

    def numbered(self) -> Iterator[Line]:
        old, new = self.old_start, self.new_start
        for line in self.lines:
            yield Line(line[0], old, new, line[1:])
            old, new = old + (line[0] != "+"), new + (line[0] != "-")


class FileChange(Frozen):
    path: str
    old_path: str | None = Field(None, description="If it was renamed")
    status: Literal["added", "modified", "deleted", "unchanged"] = Field(
        "modified", description="An unchanged file is there for an earlier finding's sake"
    )
    note: str = Field("", description="What no line shows, such as a new mode")
    hunks: list[Hunk] = []
    text: str | None = Field(None, description="The whole new file, if there was room for it")


class Change(Frozen):
    version: Literal[1] = 1
    base: str
    head: str
    description: str = ""
    messages: list[str] = Field([], description="Of the commits, oldest first")
    guidelines: str = Field("", description="The project's, as they are in the base commit")
    files: list[FileChange] = []
    left_out: dict[str, list[str]] = Field({}, description="Paths, by the reason")
    secrets: list[Finding] = Field([], description="Those that the change adds")
    previous: str | None = None
    earlier: list[Finding] = Field([], description="The previous review's, at today's lines")
    dismissals: dict[str, str] = Field({}, description="Who dismissed it and why, by finding id")


class ReadFile(Frozen):
    """Read a file of the repository as it is after the change, or list a folder."""

    path: str
    line: int = Field(1, description="The first line to read")


class SearchCode(Frozen):
    """Find the lines of the repository that hold some text, such as a function's name."""

    text: str = Field(min_length=1, max_length=200, pattern=r"^[^\x00\n]*$")
