"""The one way in which a seat is given work."""

import secrets
from datetime import datetime

from magi_shared.contract.events import Handoff
from magi_shared.contract.inbox import GATEKEEPER
from magi_shared.contract.seats import Seat
from magi_shared.domain.case_state import Claim


def handoff(claim: Claim, seat: Seat, deadline: datetime, leg: int = 1) -> Handoff:
    sender, intent = GATEKEEPER, claim.route.intent if claim.route else claim.mode
    if leg > 1:
        intent = "resume"
    elif claim.review:
        intent = "check" if claim.review.asked else "review"
    elif claim.round > 1:
        intent = "debate"
    elif claim.parent:
        sender = claim.parent.agents[-1]
    return Handoff(
        case_id=claim.case_id,
        id=f"HO-{secrets.token_hex(4).upper()}",
        from_agent=sender,
        to_agent=seat.agent,
        intent=intent,
        mode=claim.mode,
        seat=seat.name,
        round=claim.round,
        leg=leg,
        deadline=deadline,
        background=claim.background and claim.mode != "task",
    )
