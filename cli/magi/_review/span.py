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


def committed(repository: Repository, base: str | None, proposed: str | None = None) -> Span:
    """From the merge base, so that what others have added to `base` is not in the change.

    In CI, HEAD is often a trial merge of the `proposed` commit, whose lines are then the ones to
    comment on. Any other HEAD is reviewed itself, since the exit code is taken as a verdict on it.
    """
    is_trial_merge = proposed is not None and repository.find("HEAD^2") == proposed
    if not (commit := proposed if is_trial_merge else repository.find("HEAD")):
        raise Refusal("invalid_request", "This repository has no commit yet")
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
