"""A review from round to round. In each, all seats read one part, or some check findings."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from magi_shared.contract.base import Frozen
from magi_shared.contract.change import Change
from magi_shared.contract.findings import SEVERITIES, Check, Finding, Severity
from magi_shared.contract.result import Vote
from magi_shared.domain.review.merging import merge, repeats
from magi_shared.domain.review.placing import place, with_id

STANDING = ("new", "open")

_CHECKS_A_CALL = 8
_FINDINGS_BYTES = 200_000
"""They are stored with the case, in one message."""


class Progress(Frozen):
    fail_on: Severity
    parts: int
    part: int = 0
    """The next to be read."""
    unread: dict[int, str] = {}
    """Why, by part: `budget` or `failure`."""
    findings: list[Finding] = []
    due: dict[str, list[str]] = {}
    """The findings that are still to be checked, by id, with the seats that have been asked."""
    doubted: list[str] = []
    """Open findings that one seat takes for fixed. It takes two."""
    asked: dict[str, list[str]] = {}
    """In a round of checks, the ids that are put to each seat."""
    votes: dict[str, Vote] = {}
    """Each seat's first failure, or else its last reading."""
    dropped: int = 0
    omitted: int = 0
    omitted_blocking: bool = False

    @property
    def is_done(self) -> bool:
        return not self.asked and self.part >= self.parts

    def calls(self, seat: str) -> bool:
        """Whether it has work in this round."""
        return seat in self.asked if self.asked else not self.is_done

    def put_to(self, seat: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.id in self.asked.get(seat, ())]

    def amended(self, **changes: object) -> "Progress":
        return self.model_copy(update=changes)


def begin(change: Change, parts: int, fail_on: Severity, seats: Sequence[str]) -> Progress:
    """An earlier review's findings are looked at first, where the push may have fixed them."""
    changed = {file.path for file in change.files if file.status != "unchanged"}
    shown = {file.path for file in change.files}
    findings = [_unless_dismissed(each, change) for each in _inherited(change)]

    def is_due(finding: Finding) -> bool:
        # What blocks a change is often mended in another file.
        touched = finding.path in changed or (bool(changed) and finding.reaches(fail_on))
        by_a_seat = bool(finding.seats) and finding.path in shown
        return by_a_seat and (finding.state == "unchecked" or (finding.state == "open" and touched))

    progress = Progress(
        parts=parts,
        fail_on=fail_on,
        findings=findings,
        due={finding.id: [] for finding in findings if is_due(finding)},
    )
    return _with_checks_assigned(_within_size(progress), seats)


def advance(
    progress: Progress,
    change: Change,
    seats: Sequence[str],
    votes: Sequence[Vote],
) -> Progress:
    """After a round in which these votes were cast."""
    if progress.asked:
        after = _after_checks(progress, votes)
    else:
        after = _after_reading(progress, change, votes)
    remembered = dict(progress.votes)
    for vote in votes:
        known = remembered.get(vote.agent_name)
        if not known or (not known.error and (vote.error or not progress.asked)):
            remembered[vote.agent_name] = vote.model_copy(update={"findings": [], "checks": []})
    return _with_checks_assigned(_within_size(after.amended(votes=remembered)), seats)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (-SEVERITIES.index(f.severity), f.path, f.line))


def _inherited(change: Change) -> list[Finding]:
    """The detector has looked at the whole change again, so it alone says which secrets stay."""
    secrets = {secret.id: secret for secret in change.secrets}
    findings = []
    for finding in change.earlier:
        state = "open" if finding.state == "new" else finding.state
        if not finding.seats and state == "open" and finding.id not in secrets:
            note = "It is gone from the change. Revoke it if it was pushed."
            findings.append(finding.model_copy(update={"state": "fixed", "note": note}))
        else:
            kept = {"state": state, "note": finding.note}
            findings.append(secrets.pop(finding.id, finding).model_copy(update=kept))
    return [*findings, *secrets.values()]


def _unless_dismissed(finding: Finding, change: Change) -> Finding:
    if finding.id not in change.dismissals:
        return finding
    return finding.model_copy(update={"state": "dismissed", "note": change.dismissals[finding.id]})


def _after_reading(progress: Progress, change: Change, votes: Sequence[Vote]) -> Progress:
    placed = [place(finding, change.files) for vote in votes for finding in vote.findings]
    findings, due = list(progress.findings), dict(progress.due)
    known = [each for each in findings if each.state in (*STANDING, "dismissed")]
    for finding in merge(_once_each(filter(None, placed))):
        if not any(repeats(finding, old) and _covers(old, finding) for old in known):
            state = "new" if len(finding.seats) > 1 else "unchecked"
            finding = with_id(finding, {each.id for each in findings})
            findings.append(_unless_dismissed(finding.model_copy(update={"state": state}), change))
            if findings[-1].state == "unchecked":
                due[finding.id] = []
    after = progress.amended(
        part=progress.part + 1,
        findings=findings,
        due=due,
        dropped=progress.dropped + placed.count(None),
    )
    return after if sum(not vote.error for vote in votes) > 1 else _left_unread(after, votes)


def _once_each(findings: Iterable[Finding]) -> list[Finding]:
    """A seat that says a thing twice has said it once."""
    kept: list[Finding] = []
    for finding in worst_first(findings):
        if not any(each.seats == finding.seats and repeats(finding, each) for each in kept):
            kept.append(finding)
    return kept


def _covers(old: Finding, new: Finding) -> bool:
    return old.state == "dismissed" or old.reaches(new.severity)


def _left_unread(progress: Progress, votes: Sequence[Vote]) -> Progress:
    """The part that was just tried, and all after it if they could only go the same way."""
    codes = {vote.error.code for vote in votes if vote.error}
    why, tried = "budget" if "budget_exceeded" in codes else "failure", progress.part - 1
    keeps_failing = tried - 1 in progress.unread
    until = progress.parts if why == "budget" or keeps_failing else progress.part
    unread = progress.unread | dict.fromkeys(range(tried, until), why)
    return progress.amended(part=until, unread=unread)


def _after_checks(progress: Progress, votes: Sequence[Vote]) -> Progress:
    findings = {finding.id: finding for finding in progress.findings}
    due, doubted = dict(progress.due), list(progress.doubted)
    for vote in votes:
        checks = {check.id: check for check in vote.checks}
        for id in progress.asked[vote.agent_name]:
            finding, check, tried = findings[id], checks.get(id), [*due.pop(id), vote.agent_name]
            if not check:
                if finding.reaches(progress.fail_on):
                    due[id] = tried
            elif finding.state == "open" and not check.holds and id not in doubted:
                doubted.append(id)
                due[id] = tried
            else:
                findings[id] = _checked(finding, check, vote.agent_name)
    return progress.amended(findings=list(findings.values()), due=due, doubted=doubted)


def _checked(finding: Finding, check: Check, seat: str) -> Finding:
    if finding.state == "open":
        update = {} if check.holds else {"state": "fixed", "note": check.reason}
    elif check.holds:
        update = {"state": "new", "confirmed_by": seat, "note": check.reason}
    else:
        update = {"state": "refuted", "note": check.reason}
    return finding.model_copy(update=update)


def _with_checks_assigned(progress: Progress, seats: Sequence[str]) -> Progress:
    """To as few seats as can take them, since each call costs a prompt, and working seats first."""
    asked: dict[str, list[str]] = {}
    failed = {name for name, vote in progress.votes.items() if vote.error}
    due, left = progress.due, {}
    for finding in (each for each in progress.findings if each.id in due):
        barred = [*due[finding.id], *(finding.seats if finding.state == "unchecked" else ())]
        if able := [seat for seat in seats if seat not in barred]:
            left[finding.id] = due[finding.id]
        if free := [seat for seat in able if len(asked.get(seat, ())) < _CHECKS_A_CALL]:
            seat = min(free, key=lambda name: (name in failed, name not in asked))
            asked.setdefault(seat, []).append(finding.id)
    return progress.amended(asked=asked, due=left)


def _within_size(progress: Progress) -> Progress:
    """What can decide the ruling is kept first."""
    order = (*STANDING, "unchecked", "dismissed", "fixed", "refuted")
    ranked = sorted(
        progress.findings,
        key=lambda f: (
            f.state not in order[:3],
            -SEVERITIES.index(f.severity),
            order.index(f.state),
        ),
    )
    sizes = accumulate(len(finding.model_dump_json().encode()) for finding in ranked)
    kept = [finding for finding, size in zip(ranked, sizes, strict=True) if size <= _FINDINGS_BYTES]
    lost = [finding for finding in ranked[len(kept) :] if finding.state in order[:3]]
    blocking = progress.omitted_blocking or any(each.reaches(progress.fail_on) for each in lost)
    return progress.amended(
        findings=kept, omitted=progress.omitted + len(lost), omitted_blocking=blocking
    )
