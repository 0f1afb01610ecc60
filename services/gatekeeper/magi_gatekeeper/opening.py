"""From a claim to what it calls for: an open case, and a handoff for each seat or a person."""

import asyncio

import structlog
from nats.aio.msg import Msg

from magi_gatekeeper.consulting import consult, is_due
from magi_gatekeeper.handoffs import handoff
from magi_gatekeeper.turns import Turns
from magi_shared.bus import subjects
from magi_shared.bus.faults import StaleRead
from magi_shared.contract.events import Waiting
from magi_shared.contract.pending import Pending, pending_id
from magi_shared.contract.result import Wait, failed
from magi_shared.contract.waiting import QUESTION_CHARS, shortened
from magi_shared.domain.case_state import Claim
from magi_shared.domain.inbox import received
from magi_shared.service.worker import RetryAfter
from magi_shared.stores.connection import Bus


class Opening:
    def __init__(self, bus: Bus, turns: Turns) -> None:
        self._bus, self._turns = bus, turns

    async def open(self, message: Msg) -> RetryAfter | None:
        """For a new claim, and again for each amendment."""
        if not (
            undecided := await self._bus.cases.open_claim(subjects.case_id_in(message.subject))
        ):
            return None
        seq, claim = undecided
        if seq < message.metadata.sequence.stream:
            raise StaleRead
        if claim.round == 1 and not claim.waiting:
            # Whoever stored the claim may have died before it could do this.
            await self._bus.conversations.join(claim)
            if await self._turns.ahead_of(claim):
                await self._turns.line_up(claim)
                return None
        return await self._take_up(seq, claim, message)

    async def open_in_turn(self, message: Msg) -> RetryAfter | None:
        """For a case that lined up behind another turn."""
        case_id, cases = subjects.case_id_in(message.subject), self._bus.cases
        await self._bus.log.require(message.metadata.sequence.stream)
        if undecided := await cases.open_claim(case_id):
            if not await self._turns.until_due(undecided[1]):
                return RetryAfter(0.1)
            undecided = await cases.open_claim(case_id)
        if undecided and (later := await self._take_up(*undecided, message)):
            return later
        await self._bus.log.delete(message.metadata.sequence.stream, erase=False)
        return None

    async def _take_up(self, seq: int, claim: Claim, message: Msg) -> RetryAfter | None:
        cases = self._bus.cases
        if claim.round == 1 and not claim.waiting:
            # The deadline runs from the opening, so this wait does not count against it.
            if await self._model_is_loading(claim):
                return RetryAfter(min(0.02 * message.metadata.num_delivered, 1))
            if cause := claim.refusal or await self._bus.conversations.lack_of_ruling(claim):
                await cases.end_early(seq, claim, failed(claim.result_so_far(), cause))
                return None
        if is_due(claim):
            if not (consulted := await consult(self._bus, claim, message.metadata.num_delivered)):
                return RetryAfter(0.5)
            await cases.append_state(consulted, after=seq)
            return None
        await self._open(claim)
        return None

    async def _open(self, claim: Claim) -> None:
        cases, opening = self._bus.cases, claim.opened_event()
        if not (claim.waiting or claim.route or claim.deadline or claim.mode == "auto"):
            handoffs = (handoff(claim, seat, opening.deadline) for seat in claim.called)
            if await cases.open_at_once(opening, handoffs):
                structlog.get_logger().info("case opened")
                return
        if await cases.append_once(opening):
            structlog.get_logger().info("case opened")
        elif earlier := await cases.opened(claim.case_id):
            opening = earlier
        else:
            raise StaleRead
        if claim.waiting:
            await self._put_to_person(claim, claim.waiting)
        elif claim.mode == "auto":
            await self._bus.items.put(received(claim))
        else:
            if claim.route:
                await cases.end_wait(claim.case_id)
            deadline = claim.deadline or opening.deadline
            await asyncio.gather(
                *(cases.append_once(handoff(claim, s, deadline)) for s in claim.called)
            )

    async def _put_to_person(self, claim: Claim, wait: Wait) -> None:
        question = shortened(claim.result_so_far().question, QUESTION_CHARS)
        disagreement = claim.proposed.summary[:30_000] if claim.proposed else ""
        entry: dict[str, object] = {
            "id": pending_id(claim.case_id, wait.reason),
            "kind": wait.reason,
            "case_id": claim.case_id,
            "owner": claim.owner,
            "summary": f"{question}\n\n{disagreement}".strip(),
            "url": wait.url,
            "options": claim.proposed.options if claim.proposed else [],
            "expires": wait.expires,
        }
        if wait.reason != "route":
            entry |= {"approvers": claim.council.approvers, "notify": claim.council.notify}
        await self._bus.pending.post(Pending.model_validate(entry))
        await self._bus.cases.append_once(
            Waiting(case_id=claim.case_id, reason=wait.reason, url=wait.url)
        )

    async def _model_is_loading(self, claim: Claim) -> bool:
        cards = [await self._bus.agents.card(seat.agent) for seat in claim.seats]
        return any(card and card.state == "loading" for card in cards)
