"""From one round of a review to the next, or to its result. Pure."""

from collections.abc import Iterable

from magi_judge.ruling import first_answers, together
from magi_shared.contract.events import Answer
from magi_shared.contract.result import Result, failed
from magi_shared.domain.case_state import Claim
from magi_shared.domain.review.progress import advance
from magi_shared.domain.review.ruling import rule_on
from magi_shared.stores.changes import InParts


def after_round(claim: Claim, answers: Iterable[Answer], under: InParts) -> Claim | Result | None:
    """None until every seat that was called has answered."""
    assert claim.request
    assert claim.review
    counted = first_answers(claim, answers)
    if len(counted) < len(claim.called):
        return None
    result, progress = claim.result_so_far(counted), claim.review
    if counted:
        progress = advance(progress, under.change, [s.name for s in claim.seats], result.votes)
    if not progress.is_done:
        return claim.restarted(round=claim.round + 1, review=progress, spent=result.usage)
    final = rule_on(
        progress, claim.council, under.change, claim.request.attachments[0], under.parts
    )
    final = final.model_copy(update={"rounds": claim.round})
    result = result.model_copy(update={"status": "completed", "final": final, "votes": []})
    causes = {vote.agent_name: vote.error for vote in final.agent_verdicts if vote.error}
    all_failed = len(progress.unread) == progress.parts and "failure" in progress.unread.values()
    if final.verdict == "held" and all_failed and len(causes) == len(claim.seats):
        return failed(result, together("No decision", causes))
    return result
