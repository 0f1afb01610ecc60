"""Asking a person to label a case that was drawn at random. Pure."""

from magi_shared.contract.councils import Council
from magi_shared.contract.pending import Pending, pending_id
from magi_shared.contract.waiting import QUESTION_CHARS, shortened
from magi_shared.domain.case_state import Outcome, page_of


def audit_of(outcome: Outcome, council: Council | None, public_url: str) -> Pending:
    result, final = outcome.result, outcome.result.final
    assert final
    assert final.council
    return Pending(
        id=pending_id(outcome.case_id, "audit"),
        kind="audit",
        case_id=outcome.case_id,
        owner=outcome.owner,
        options=final.options,
        approvers=council.approvers if council else None,
        agent=final.council.name,  # Who ruled.
        summary=f"{shortened(result.question, QUESTION_CHARS)}\n\n{final.summary[:30_000]}",
        url=page_of(outcome.case_id, public_url),
    )
