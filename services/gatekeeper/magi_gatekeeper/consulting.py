"""Looking up a case's precedents before any seat is called. A case goes on if that fails."""

import structlog

from magi_shared.contract.errors import Refusal
from magi_shared.contract.precedents import Consulted, Enquiry
from magi_shared.domain.case_state import Claim
from magi_shared.domain.precedents import why_not_decide, wording_of
from magi_shared.stores.connection import Bus

_TRIES, _BACKGROUND_TRIES = 4, 40
"""While the recorder is a moment behind, and not while it embeds a large import."""


def is_due(claim: Claim) -> bool:
    heard = claim.mode == "judge" and claim.request and not claim.waiting
    return bool(heard and claim.council.precedents and not claim.precedents)


async def consult(bus: Bus, claim: Claim, tries: int) -> Claim | None:
    """The claim with what came of it, or None if it is worth another try."""
    try:
        enquiry = await _enquiry(bus, claim)
        found = await bus.recorder.consult(enquiry) if enquiry else Consulted()
    except Refusal as refusal:
        if refusal.retry_after_s == 1 and tries < (
            _BACKGROUND_TRIES if claim.background else _TRIES
        ):
            return None
        structlog.get_logger().warning("no precedents", fault=str(refusal))
        said = f"The precedents could not be consulted: {str(refusal).partition('. Decisions')[0]}."
        notice = " ".join(filter(None, (claim.notice, said)))
        return claim.amended(precedents=Consulted(fault=str(refusal)), notice=notice)
    return claim.amended(precedents=found)


async def _enquiry(bus: Bus, claim: Claim) -> Enquiry | None:
    """None if there is nothing to show and nothing to decide."""
    request, council = claim.request, claim.council
    assert request
    assert council.precedents
    # A case that measures the council is for the next policy, and sees the precedents of today.
    policy = None if request.leave_out else await bus.policies.get(council.name)
    fit = policy.fit.precedents if policy and policy.fit else None
    if not (fit or council.precedents.show):
        return None
    return Enquiry(
        council=council,
        owner=claim.owner,
        wording=wording_of(request, claim.case_id),
        leave_out=request.leave_out,
        fit=fit,
        # A claim has a deadline of its own once the judge has turned down its precedents' ruling.
        may_decide=not (why_not_decide(council) or claim.deadline),
    )
