"""Deciding a case: when its last seat is done, or when its time is up.

The judge keeps nothing in memory. Each step reads the log afresh, so replicas can share the work.
"""

from nats.aio.msg import Msg

from magi_judge.ruling import conclude
from magi_shared.bus import subjects
from magi_shared.bus.connection import Bus
from magi_shared.contract.base import now
from magi_shared.contract.errors import Problem
from magi_shared.contract.events import CaseOpened, silence
from magi_shared.contract.records import Claim
from magi_shared.contract.seats import Seat
from magi_shared.service.worker import Later

_LOOK_AGAIN_S = 10
"""A timer is dropped this soon after its case has closed, however far off the deadline was."""


class Bench:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def count(self, message: Msg) -> None:
        if undecided := await self._bus.cases.undecided(subjects.case_id_in(message.subject)):
            await self._rule_if_done(*undecided)

    async def keep_deadline(self, message: Msg) -> Later | None:
        """The timer is the opening event itself, put off again and again until it is due."""
        opening = CaseOpened.model_validate_json(message.data)
        if not (undecided := await self._bus.cases.undecided(opening.case_id)):
            return None
        seq, claim = undecided
        if (left := (opening.deadline - now()).total_seconds()) > 0:
            # `count` may have asked a deposed leader, which lacked the last seat's answer.
            if message.metadata.num_delivered > 1:
                await self._rule_if_done(seq, claim)
            return Later(min(left, _LOOK_AGAIN_S))
        for seat in claim.seats:
            await self._give_up_on(seat, claim)
        # Nothing comes after the deadline, so the timer stays until there is an outcome.
        return None if await self._rule(seq, claim) else Later(1)

    async def _rule_if_done(self, seq: int, claim: Claim) -> None:
        for seat in claim.seats:
            if not await self._bus.log.last(subjects.seat(claim.case_id, seat.name, 1, "done")):
                return
        await self._rule(seq, claim)

    async def _give_up_on(self, seat: Seat, claim: Claim) -> None:
        """This takes effect only if the seat has not answered."""
        assert claim.request
        card = await self._bus.roster.card(seat.agent)
        message = f"No answer within the deadline of {claim.request.deadline_s:g} s"
        if not card or card.state == "offline":
            message += f". No persona service runs {seat.agent}"
        cause = Problem(code="deadline_exceeded", message=message)
        answer = silence(claim.case_id, seat, claim.request.mode, None, cause)
        await self._bus.cases.answer_for_seat(answer)

    async def _rule(self, seq: int, claim: Claim) -> bool:
        """False if a seat's answer is missing."""
        if result := conclude(claim, await self._bus.cases.answers(claim.case_id, claim.seats)):
            await self._bus.cases.file(claim.ending(result), after=seq)
        return result is not None
