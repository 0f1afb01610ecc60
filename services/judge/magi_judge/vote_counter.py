"""Deciding a case: when its last seat is done, or when its time is up.

Each step goes by the log, so replicas can share the work. What one remembers only saves it reads.
"""

import asyncio
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime

from cachetools import LRUCache
from nats.aio.msg import Msg

from magi_judge.audits import Calibration
from magi_judge.ruling import conclude
from magi_shared.bus import subjects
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


@dataclass
class _Count:
    """Seats that finish together would each have the whole case read and counted."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    heard: set[str] = field(default_factory=set)
    ruled_on: set[str] = field(default_factory=set)
    """Both hold the subjects of seats' `agent_complete`."""


class VoteCounter:
    def __init__(self, bus: Bus, calibration: Calibration) -> None:
        self._bus, self._calibration = bus, calibration
        self._counts: LRUCache[str, _Count] = LRUCache(1024)

    async def count(self, message: Msg) -> None:
        case_id = subjects.case_id_in(message.subject)
        count = self._counts.setdefault(case_id, _Count())
        count.heard.add(message.subject)
        async with count.turn:
            if message.subject in count.ruled_on:
                return
            if undecided := await self._bus.cases.open_claim(case_id):
                count.ruled_on |= await self._rule_if_done(*undecided, heard=count.heard)

    async def keep_deadline(self, message: Msg) -> RetryAfter | None:
        """The timer is the opening event itself, put off again and again until it is due."""
        opening = CaseOpened.model_validate_json(message.data)
        if message.metadata.num_delivered == 1 and (left := _seconds_until(opening.deadline)) > 0:
            return RetryAfter(min(left, _LOOK_AGAIN_S))
        if not (undecided := await self._bus.cases.open_claim(opening.case_id)):
            return None
        seq, claim = undecided
        if claim.waiting and claim.request:
            return RetryAfter(min(max(claim.request.deadline_s, 1), _WHILE_WAITING_S))
        if (left := _seconds_until(claim.deadline or opening.deadline)) > 0:
            # `count` may have asked a deposed leader, which lacked the last seat's answer.
            await self._rule_if_done(seq, claim)
            return RetryAfter(min(left, _LOOK_AGAIN_S))
        if claim.mode == "auto":
            cause = Problem(code="deadline_exceeded", message="It was not routed in time")
            await self._bus.cases.end_early(seq, claim, failed(claim.result_so_far(), cause))
        extensions = [await self._call_time_on(seat, claim) for seat in claim.seats]
        await self._rule(seq, claim)
        # Nothing comes after the deadline, so the timer stays until it finds an outcome.
        return RetryAfter(min(filter(None, extensions), default=1))

    async def _rule_if_done(self, seq: int, claim: Claim, heard: Container[str] = ()) -> set[str]:
        """Gives the `agent_complete` subjects that there is no more need to count."""
        if claim.waiting or not claim.request:
            return set()
        awaited = () if claim.request.early else claim.seats
        done = {subjects.seat(claim.case_id, seat.name, claim.round, "done") for seat in awaited}
        for subject in done:
            if subject not in heard and not await self._bus.log.last(subject):
                return set()
        return done if await self._rule(seq, claim) else set()

    async def _call_time_on(self, seat: Seat, claim: Claim) -> float | None:
        """Gives the seconds until the next look, for a seat whose clock stood still for a wait."""
        match await self._bus.cases.last_pause(claim, seat):
            case Waiting(seconds_left=seconds):
                return min(max(seconds or 0, 1), _WHILE_WAITING_S)
            case Resumed(deadline=datetime() as deadline) if (left := _seconds_until(deadline)) > 0:
                return min(left, _LOOK_AGAIN_S)
        if claim.background and (left := await self._left_after_queueing(seat, claim)) > 0:
            return min(left, _LOOK_AGAIN_S)
        await self._give_up_on(seat, claim)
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

    async def _give_up_on(self, seat: Seat, claim: Claim) -> None:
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

    async def _rule(self, seq: int, claim: Claim) -> bool:
        """False if the answers that are in do not make a result."""
        cases = self._bus.cases
        if not (
            result := conclude(claim, await cases.answers(claim.case_id, claim.seats, claim.round))
        ):
            return False
        if result.final and result.final.not_cast:
            unheard = [seat for seat in claim.seats if seat.name in result.final.not_cast]
            spent = [await cases.spent_by(claim, seat) for seat in unheard]
            result = result.model_copy(update={"usage": sum(spent, result.usage)})
        await self._calibration.file(seq, claim, result)
        return True


def _seconds_until(deadline: datetime) -> float:
    return (deadline - now()).total_seconds()
