"""Giving a seat back to its agent once what it waited for has come."""

from datetime import timedelta

from nats.aio.msg import Msg

from magi_gatekeeper.handoffs import handoff
from magi_shared.bus import subjects
from magi_shared.contract.base import now
from magi_shared.contract.events import EVENT, Resumed, Waiting
from magi_shared.contract.seats import Seat
from magi_shared.domain.case_state import Claim
from magi_shared.service.worker import RetryAfter
from magi_shared.stores.connection import Bus

_LOOK_AGAIN_S = 60


class Resuming:
    """An answer may be stored before the wait for it is, so each of the two looks for the other."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def on_cue(self, message: Msg) -> None:
        if undecided := await self._bus.cases.open_claim(subjects.case_id_in(message.subject)):
            for seat in undecided[1].seats:
                await self._resume(undecided[1], seat)

    async def on_wait(self, message: Msg) -> RetryAfter | None:
        wait = Waiting.model_validate_json(message.data)
        if not (undecided := await self._bus.cases.open_claim(wait.case_id)):
            return None
        claim = undecided[1]
        seat = next(seat for seat in claim.seats if seat.name == wait.seat)
        # Kept as a timer: `on_cue` may have asked a deposed leader, which lacked this wait.
        return RetryAfter(_LOOK_AGAIN_S) if await self._resume(claim, seat) == wait else None

    async def _resume(self, claim: Claim, seat: Seat) -> Waiting | None:
        """Gives the wait that the seat stays in, if it does."""
        cases = self._bus.cases
        pause = await cases.last_pause(claim, seat)
        if isinstance(pause, Waiting):
            if not await self._is_over(claim, pause):
                return pause
            await self._end(claim, seat, pause)
            pause = await cases.last_pause(claim, seat)
        if isinstance(pause, Resumed) and pause.deadline:
            await cases.append_once(handoff(claim, seat, pause.deadline, pause.leg))
        return None

    async def _is_over(self, claim: Claim, wait: Waiting) -> bool:
        if wait.reason == "paused":
            return not await self._bus.cases.is_paused(claim)
        for id in wait.ids:
            if await self._bus.cases.reply(claim.case_id, id.rpartition("-")[2]):
                return True
        return False

    async def _end(self, claim: Claim, seat: Seat, wait: Waiting) -> None:
        """On the seat's chain, so that it happens once, and not after the judge has called time."""
        chain = subjects.seat(claim.case_id, seat.name, claim.round, "*")
        last = await self._bus.log.last(chain)
        if last and EVENT.validate_json(last.data) == wait:
            resumed = Resumed(
                **wait.model_dump(include={"case_id", "agent", "seat", "round", "reason", "url"}),
                leg=wait.leg + 1,
                deadline=now() + timedelta(seconds=wait.seconds_left or 0),
            )
            data = resumed.model_dump_json().encode()
            await self._bus.log.append(subjects.of(resumed), data, after=last.seq, chain=chain)
