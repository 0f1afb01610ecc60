"""Which two trees a review compares."""

from collections.abc import Sequence
from typing import NamedTuple

from magi._review.git import Repository
from magi_shared.contract.errors import Refusal

_DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class Span(NamedTuple):
    base: str
    head: str
    messages: Sequence[str] = ()


def committed(repository: Repository, base: str | None, head: str | None = None) -> Span:
    """From the merge base, so that what others have added to `base` is not in the change."""
    if not (commit := repository.find(head or "HEAD")):
        lacks = f"lacks the pull request's commit {head}. Fetch it" if head else "has no commit yet"
        raise Refusal("invalid_request", f"This repository {lacks}")
    if base is None and not (base := next(filter(repository.find, _DEFAULT_BRANCHES), None)):
        message = "There is no default branch. Name the branch that the change goes into"
        raise Refusal("invalid_request", message)
    start = repository.merge_base(base, commit)
    return Span(start, commit, repository.messages(start, commit))


def staged(repository: Repository, base: str | None) -> Span:
    """What the next commit would change or, with a `base`, what the branch then would."""
    if base is None:
        return Span(repository.find("HEAD") or repository.empty_tree(), repository.staged())
    return committed(repository, base)._replace(head=repository.staged())
