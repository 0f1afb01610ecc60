"""The ruling on a review. It follows from the findings, and a failure never approves."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from magi_shared.contract.change import Change
from magi_shared.contract.councils import Council
from magi_shared.contract.findings import Finding, LeftOut, Review
from magi_shared.contract.result import LABELS, Final, Vote, VoteCount
from magi_shared.domain.review.material import Part
from magi_shared.domain.review.progress import STANDING, Progress, worst_first
from magi_shared.domain.tally import makeup

_PATHS_BYTES = 20_000
"""For each reason that files are left out."""
_WHY_UNREAD = {
    "budget": "for want of budget",
    "failure": "by two seats",
    "size": "because of size",
}


def rule_on(
    progress: Progress, council: Council, change: Change, attachment: str, parts: Sequence[Part]
) -> Final:
    def having(*states: str) -> list[Finding]:
        return worst_first(each for each in progress.findings if each.state in states)

    unread = _unread(progress, parts)
    read = {path for part in parts for path in part.paths}.difference(*unread.values())
    review = Review(
        base=change.base,
        head=change.head,
        change=attachment,
        fail_on=progress.fail_on,
        previous=change.previous,
        files_read=len(read),
        parts=len(parts),
        left_out=[_listed(why, paths) for why, paths in (change.left_out | unread).items()],
        unconfirmed=having("unchecked", "refuted"),
        fixed=having("fixed"),
        dismissed=having("dismissed"),
        dropped=progress.dropped,
        omitted=progress.omitted,
    )
    findings = having(*STANDING)
    blocking = [each for each in findings if each.reaches(review.fail_on)]
    doubts = list(_doubts(review, progress))
    verdict = "rejected" if blocking else "held" if doubts else "approved"
    sat = [seat.name for seat in council.seats if seat.name in progress.votes]
    votes = [_standing_of(progress.votes[name], findings, blocking) for name in sat]
    sides = Counter(vote.verdict for vote in votes)
    return Final(
        verdict=verdict,
        label=LABELS[verdict],
        summary=" ".join(
            [f"{verdict.capitalize()}: {_found(review, findings, blocking)}.", *doubts]
        ),
        degraded=sides["abstain"] > 0,
        vote_count=VoteCount(**{side: sides[side] for side in VoteCount.model_fields}),
        agent_verdicts=votes,
        council=makeup(council, votes),
        not_asked=[seat.name for seat in council.seats if seat.name not in sat],
        findings=findings,
        review=review,
    )


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def _unread(progress: Progress, parts: Sequence[Part]) -> dict[str, list[str]]:
    paths: dict[str, dict[str, None]] = defaultdict(dict)
    for index, why in progress.unread.items():
        paths[why] |= dict.fromkeys(parts[index].paths)
    return {why: list(each) for why, each in paths.items()}


def _listed(reason: str, paths: Sequence[str]) -> LeftOut:
    fitting = sum(size <= _PATHS_BYTES for size in accumulate(len(p.encode()) + 3 for p in paths))
    return LeftOut(reason=reason, count=len(paths), paths=list(paths[:fitting]))


def _doubts(review: Review, progress: Progress) -> Iterator[str]:
    """Each is enough to hold it."""
    for each in review.left_out:
        if each.holds:
            yield f"{counted(each.count, 'file')} could not be read {_WHY_UNREAD[each.reason]}."
    lone = (each for each in review.unconfirmed if each.state == "unchecked")
    if unchecked := sum(each.reaches(review.fail_on) for each in lone):
        yield f"{counted(unchecked, 'blocking finding')} could not be checked."
    if progress.omitted_blocking:
        yield "There were more blocking findings than a result can hold."


def _found(review: Review, findings: Sequence[Finding], blocking: Sequence[Finding]) -> str:
    if not (review.parts or findings or any(each.holds for each in review.left_out)):
        return "nothing new to review" if review.previous else "nothing to review"
    told = counted(len(findings), "finding")
    if findings:
        told += f", {len(blocking) or 'none'} blocking"
    if review.fixed:
        told += f", {len(review.fixed)} fixed"
    return f"{told}, with {counted(review.files_read, 'file')} read"


def _standing_of(vote: Vote, findings: Sequence[Finding], blocking: Sequence[Finding]) -> Vote:
    """A seat is against the change if it made or confirmed a finding that blocks it."""
    if vote.error:
        return vote
    own = [each for each in findings if vote.agent_name in (*each.seats, each.confirmed_by)]
    verdict = "reject" if any(each in blocking for each in own) else "approve"
    reasoning = own[0].title if own else "No finding of this seat stands."
    return vote.model_copy(update={"verdict": verdict, "reasoning": reasoning})
