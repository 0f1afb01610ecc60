"""What the comments on a pull request say: which are MAGI's own, and what people dismissed.

Each of MAGI's comments opens with a marker, which the forge does not show. It counts only as the
first line, and only from MAGI's account, so neither a model nor a stranger can forge one.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from magi._forges.vocabulary import Comment

Kind = Literal["summary", "finding"]

_MARKER = re.compile(r"<!-- magi-review:v1 (summary|finding)((?: \w+=[\w.-]+)*) -->\s*")
_ID = re.compile("[0-9a-f]{6,16}")
_DISMISSAL = re.compile(r"^[ `/@]*magi:? +dismiss\b(.*)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Marked:
    comment: Comment
    fields: dict[str, str]
    text: str


class Dismissal(NamedTuple):
    id: str
    by: str
    reason: str


def marked(kind: Kind, text: str, **fields: str | None) -> str:
    pairs = "".join(f" {name}={value}" for name, value in fields.items() if value)
    return f"<!-- magi-review:v1 {kind}{pairs} -->\n\n{text}"


def own(comments: Iterable[Comment], account: str, kind: Kind) -> list[Marked]:
    """Oldest first."""
    found = []
    for comment in sorted(comments, key=lambda comment: comment.id):
        marker = _MARKER.match(comment.body)
        if comment.author == account and marker and marker[1] == kind:
            fields = dict(pair.split("=") for pair in marker[2].split())
            found.append(Marked(comment, fields, comment.body[marker.end() :]))
    return found


def dismissals(comments: list[Comment], account: str) -> Iterator[Dismissal]:
    """By anyone at all. Under a finding, the words need not name it."""
    findings = own(comments, account, "finding")
    for comment in comments:
        if _MARKER.match(comment.body):
            continue
        above = [
            finding.fields["id"]
            for finding in findings
            if finding.comment.thread == comment.thread and finding.comment.id < comment.id
        ]
        for words in _DISMISSAL.findall(comment.body):
            first, _, rest = _trimmed(words).partition(" ")
            named = _trimmed(first).lower()
            if _ID.fullmatch(named):
                yield Dismissal(named, comment.author, _trimmed(rest))
            elif above:
                yield Dismissal(above[-1], comment.author, _trimmed(words))


def _trimmed(words: str) -> str:
    return words.strip().lstrip("`:,. ").rstrip("`:, ")
