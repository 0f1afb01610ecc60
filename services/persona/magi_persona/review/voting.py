"""A seat's answer in one round of a review, as a vote."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from magi_persona.review.forms import Checking, Reading
from magi_persona.runtime.run import Run
from magi_persona.seat.voting import get_filled
from magi_shared.contract.findings import Check, Finding
from magi_shared.contract.result import Vote
from magi_shared.domain.review.progress import worst_first
from magi_shared.domain.review.ruling import counted
from magi_shared.models.replies import BadForm

_FINDINGS_BYTES = 60_000


async def get_review_vote(run: Run) -> Vote:
    """It is against the change if what it found, or confirmed, would block it."""
    progress, seat = run.seat.claim.review, run.seat.writer.speaker["seat"]
    assert progress

    def vote(held: Sequence[Finding], reasoning: str, **said: object) -> Vote:
        verdict = "reject" if any(each.reaches(progress.fail_on) for each in held) else "approve"
        who = {"agent_name": seat, "model": run.seat.caller.name, "confidence": None}
        return Vote.model_validate(who | said | {"verdict": verdict, "reasoning": reasoning})

    if claims := progress.put_to(seat):
        checks = await get_filled(run, Checking, partial(_checks_of, claims))
        held = [claim for claim, check in zip(claims, checks, strict=True) if check.holds]
        return vote(
            held, f"Confirmed {len(held)} of {counted(len(claims), 'finding')}.", checks=checks
        )
    reading = await get_filled(run, Reading, lambda reading: reading)
    findings = worst_first(fault.finding(seat) for fault in reading.findings)
    sizes = accumulate(len(finding.model_dump_json().encode()) for finding in findings)
    findings = findings[: sum(size <= _FINDINGS_BYTES for size in sizes)]
    reasoning = findings[0].title if findings else "No findings."
    return vote(findings, reasoning, findings=findings, analysis=reading.analysis.strip()[:2000])


def _checks_of(claims: Sequence[Finding], checking: Checking) -> list[Check]:
    answers = sorted(checking.checks, key=lambda answer: answer.claim)
    if [answer.claim for answer in answers] != list(range(1, len(claims) + 1)):
        raise BadForm(f"'checks' must answer each claim from 1 to {len(claims)}, once")
    return [
        Check(id=claim.id, holds=answer.holds, reason=answer.reason.strip()[:1000])
        for claim, answer in zip(claims, answers, strict=True)
    ]
