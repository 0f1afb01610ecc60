"""What a review needs of a pull request, whichever forge holds it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Overview:
    head: str
    description: str


@dataclass(frozen=True)
class Comment:
    id: int
    author: str
    body: str
    thread: str | None = None
    """What a comment on a line has in common with the replies to it."""


@dataclass(frozen=True)
class FileDiff:
    """A file's change as the forge shows it. Only these lines can take a comment."""

    path: str
    old_path: str
    old_lines: dict[int, int | None]
    """For each line of the new file, its number in the old one, or None if it was added."""


@dataclass(frozen=True)
class Draft:
    """A comment to be left on lines of the new file."""

    file: FileDiff
    line: int
    end_line: int
    body: str


class Forge(Protocol):
    async def account(self) -> str:
        """The name under which the token comments."""

    async def overview(self) -> Overview: ...

    async def merge_base(self) -> str | None:
        """Where the change left its target branch, if the forge knows yet."""

    async def comments(self) -> list[Comment]:
        """All of them, on the conversation and on lines."""

    async def may_write(self, account: str) -> bool: ...

    async def diffs(self, paths: Collection[str]) -> list[FileDiff]: ...

    def suggestion_tag(self, lines: int) -> str:
        """What follows a code fence to offer its text in place of so many lines."""

    async def add_comment(self, body: str) -> None: ...

    async def add_review(self, commit: str, drafts: Sequence[Draft]) -> None: ...

    async def edit(self, comment: Comment, body: str) -> None: ...

    async def resolve(self, comment: Comment, resolved: bool) -> None:
        """Folds the comment's thread away or opens it again, where the forge lets a token do so."""
