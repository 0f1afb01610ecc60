"""From a stored request to an open case, with a handoff for each seat."""

import asyncio
import secrets

import structlog
from nats.aio.msg import Msg

from magi_shared.bus import subjects
from magi_shared.bus.admission import NO_RULING
from magi_shared.bus.connection import Bus
from magi_shared.contract.errors import Problem
from magi_shared.contract.events import CaseOpened, Handoff
from magi_shared.contract.records import Claim, Outcome
from magi_shared.contract.result import failed
from magi_shared.service.worker import Later


class Opening:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def open(self, message: Msg) -> Later | None:
        cases = self._bus.cases
        if not (undecided := await cases.undecided(subjects.case_id_in(message.subject))):
            return None
        seq, claim = undecided
        # Whoever stored the claim may have died before it could do this.
        await self._bus.conversations.join(claim)
        # The deadline runs from the opening, so these two waits do not count against it.
        if await self._turn_is_ahead(claim) or await self._model_is_loading(claim):
            return Later(min(0.02 * message.metadata.num_delivered, 1))
        if cause := claim.refusal or await self._lacks_ruling(claim):
            await cases.end_early(seq, claim, failed(claim.so_far(), cause))
            return None
        opening: CaseOpened | None = claim.opening()
        if opening and not await cases.once(opening):
            opening = await cases.opened(claim.case_id)
        if opening:
            await asyncio.gather(*map(cases.once, handoffs(opening)))
            structlog.get_logger().info("case opened")
        return None

    async def _turn_is_ahead(self, claim: Claim) -> bool:
        async for turn in self._bus.conversations.before(claim):
            if isinstance(turn, Claim) or not await self._bus.cases.closed_at(turn.case_id):
                return True
            # It ran, so it has waited for those before it. A cancelled turn may not have.
            if turn.result.status == "completed":
                break
        return False

    async def _model_is_loading(self, claim: Claim) -> bool:
        cards = [await self._bus.roster.card(seat.agent) for seat in claim.seats]
        return any(card and card.state == "loading" for card in cards)

    async def _lacks_ruling(self, claim: Claim) -> Problem | None:
        request = claim.request
        if not request or request.mode != "followup" or request.conversation_history:
            return None
        async for turn in self._bus.conversations.before(claim):
            if isinstance(turn, Outcome) and turn.result.final:
                return None
        return Problem(code="invalid_request", message=NO_RULING)


def handoffs(opening: CaseOpened) -> list[Handoff]:
    assert opening.request
    return [
        Handoff(
            case_id=opening.case_id,
            id=f"HO-{secrets.token_hex(4).upper()}",
            from_agent="GATEKEEPER",
            to_agent=seat.agent,
            intent=opening.request.mode,
            seat=seat.name,
            deadline=opening.deadline,
        )
        for seat in opening.seats
    ]
