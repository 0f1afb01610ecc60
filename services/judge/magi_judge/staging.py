"""Going through a council's stages."""

import hashlib

from pydantic_core import to_json

from magi_shared.contract.result import Final
from magi_shared.contract.seats import Seat
from magi_shared.contract.trust import Policy
from magi_shared.domain.case_state import Claim
from magi_shared.domain.stages import called_next
from magi_shared.stores.agent_registry import AgentRegistry


async def with_seats_described(claim: Claim, agents: AgentRegistry) -> Claim:
    """A seat that is not asked casts no vote that could name its model and its prompt."""
    assert claim.request
    request, council = claim.request, claim.council

    async def described(seat: Seat) -> Seat:
        if not (card := await agents.card(seat.agent)):
            return seat
        changes = [c for name, c in request.agent_configs.items() if name.upper() == seat.agent]
        told = to_json([card.sha256, council.instructions, changes])
        model = request.model_for(seat.agent) or seat.model or card.model
        return seat.model_copy(update={"model": model, "sha256": hashlib.sha256(told).hexdigest()})

    seats = tuple([await described(seat) for seat in council.seats])
    return claim.amended(council=council.model_copy(update={"seats": seats}))


def still_to_ask(final: Final, claim: Claim, policy: Policy | None) -> tuple[str, ...]:
    """A policy knows how far to trust a ruling without them only if it was fitted that way."""
    fitted = policy and policy.fit and policy.fit.council_sha256
    if policy and not (final.council and final.council.sha256 == fitted):
        return tuple(final.not_asked)
    return called_next(claim.council, final.agent_verdicts)
