"""When a case's time is up, the missing seats abstain, and the votes that are in are counted."""

from datetime import datetime

from nats.aio.msg import Msg

from magi_judge.vote_counter import VoteCounter
from magi_shared.contract.base import now
from magi_shared.contract.errors import Problem
from magi_shared.contract.events import CaseOpened, Resumed, Waiting, failed_answer
from magi_shared.contract.result import failed
from magi_shared.contract.seats import Seat
from magi_shared.domain.case_state import Claim
from magi_shared.service.worker import RetryAfter
from magi_shared.stores.connection import Bus

_LOOK_AGAIN_S = 10
"""A timer is dropped this soon after its case has closed, however far off the deadline was."""
_WHILE_WAITING_S = 60
_WHILE_QUEUED_S = 5


class Deadlines:
    def __init__(self, bus: Bus, counter: VoteCounter) -> None:
        self._bus, self._counter = bus, counter

    async def watch(self, message: Msg) -> RetryAfter | None:
        """The timer is the opening event itself, put off again and again until it is due."""
        opening = CaseOpened.model_validate_json(message.data)
        # With nothing to review no seat is called, so no answer would wake the counter.
        is_new = message.metadata.num_delivered == 1 and opening.seats
        if is_new and (left := _seconds_until(opening.deadline)) > 0:
            return RetryAfter(min(left, _LOOK_AGAIN_S))
        if not (undecided := await self._bus.cases.open_claim(opening.case_id)):
            return None
        seq, claim = undecided
        if claim.waiting and claim.request:
            return RetryAfter(min(max(claim.request.deadline_s, 1), _WHILE_WAITING_S))
        if (left := _seconds_until(claim.deadline or opening.deadline)) > 0:
            # The counter may have asked a deposed leader, which lacked the last seat's answer.
            await self._counter.rule_if_done(seq, claim)
            return RetryAfter(min(left, _LOOK_AGAIN_S))
        if claim.mode == "auto":
            cause = Problem(code="deadline_exceeded", message="It was not routed in time")
            await self._bus.cases.end_early(seq, claim, failed(claim.result_so_far(), cause))
        extensions = [await self._time_out(seat, claim) for seat in claim.called]
        await self._counter.rule(seq, claim)
        # Nothing comes after the deadline, so the timer stays until it finds an outcome.
        return RetryAfter(min(filter(None, extensions), default=1))

    async def _time_out(self, seat: Seat, claim: Claim) -> float | None:
        """Gives the seconds until the next look, for a seat whose clock stood still for a wait."""
        match await self._bus.cases.last_pause(claim, seat):
            case Waiting(seconds_left=seconds):
                return min(max(seconds or 0, 1), _WHILE_WAITING_S)
            case Resumed(deadline=datetime() as deadline) if (left := _seconds_until(deadline)) > 0:
                return min(left, _LOOK_AGAIN_S)
        if claim.background and (left := await self._left_after_queueing(seat, claim)) > 0:
            return min(left, _LOOK_AGAIN_S)
        await self._abstain_for(seat, claim)
        return None

    async def _left_after_queueing(self, seat: Seat, claim: Claim) -> float:
        """A seat that a live agent has not taken up yet is still in that agent's queue."""
        place = claim.case_id, seat.name, claim.round
        if await self._bus.cases.awaits_worker(*place):
            card, paused = await self._bus.agents.card(seat.agent), await self._bus.pauses.refresh()
            if card and card.state != "offline" and seat.agent not in paused:
                return _WHILE_QUEUED_S
        deadline = await self._bus.deadline_extensions.latest(*place)
        return _seconds_until(deadline) if deadline else 0

    async def _abstain_for(self, seat: Seat, claim: Claim) -> None:
        """This takes effect only if the seat has not answered."""
        assert claim.request
        card = await self._bus.agents.card(seat.agent)
        message = f"No answer within the deadline of {claim.request.deadline_s:g} s"
        if not card or card.state == "offline":
            message += f". No persona service runs {seat.agent}"
        cause = Problem(code="deadline_exceeded", message=message)
        answer = failed_answer(claim.case_id, seat, claim.mode, None, cause, claim.round)
        spent = await self._bus.cases.spent_by(claim, seat)
        await self._bus.cases.answer_for_seat(answer.model_copy(update={"usage": spent}))


def _seconds_until(deadline: datetime) -> float:
    return (deadline - now()).total_seconds()
