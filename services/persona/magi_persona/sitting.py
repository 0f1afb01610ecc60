"""An agent takes its seat on a case: one handoff, from delivery to acknowledgement."""

import asyncio

import structlog
from nats.aio.msg import Msg

from magi_persona.answering import Answering
from magi_persona.recall import recall
from magi_persona.transcript import Fenced, Transcript
from magi_shared import telemetry
from magi_shared.bus.connection import Bus
from magi_shared.bus.faults import persist
from magi_shared.contract.base import now
from magi_shared.contract.errors import Problem
from magi_shared.contract.events import Answer, Handoff, silence
from magi_shared.contract.records import Claim
from magi_shared.contract.result import Usage
from magi_shared.contract.seats import Seat
from magi_shared.models.vocabulary import ModelFailure
from magi_shared.service.jobs import cancel
from magi_shared.service.worker import Later

_MOST_DELIVERIES = 20
"""Past this, the case itself is likely to be what kills the workers."""


class Sitting:
    def __init__(self, bus: Bus, answering: Answering, ack_wait_s: float) -> None:
        self._bus, self._answering, self._ack_wait_s = bus, answering, ack_wait_s

    async def sit(self, message: Msg) -> Later | None:
        handoff = Handoff.model_validate_json(message.data)
        undecided = await self._bus.cases.undecided(handoff.case_id)
        if not undecided or now() >= handoff.deadline:
            return None
        structlog.contextvars.bind_contextvars(agent=handoff.to_agent)
        transcript = Transcript(self._bus.log, handoff)
        try:
            if await transcript.begin():
                await self._work(handoff, undecided[1], transcript, message.metadata.num_delivered)
        except Fenced:
            # The message is the other worker's now. It must come again if that one dies too.
            return Later(self._ack_wait_s)
        return None

    async def _work(
        self, handoff: Handoff, claim: Claim, transcript: Transcript, deliveries: int
    ) -> None:
        """Until the answer is stored, or the case closes without it."""
        thinking = asyncio.create_task(self._think(handoff, claim, transcript, deliveries))
        writing = asyncio.create_task(transcript.write())
        closing = asyncio.create_task(self._bus.cases.until_closed(claim.case_id))
        try:
            done, _ = await asyncio.wait([writing, closing], return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            await cancel(thinking, writing, closing)

    async def _think(
        self, handoff: Handoff, claim: Claim, transcript: Transcript, deliveries: int
    ) -> None:
        """Whatever goes wrong, the seat gets its answer."""
        assert claim.request
        request, model = claim.request, None
        answer: Answer | Problem
        try:
            if deliveries > _MOST_DELIVERIES:
                raise ModelFailure("unavailable", f"{deliveries - 1} workers stopped on this case.")
            stall = self._answering.stall_for(request)
            model = stall.name
            earlier = await persist(lambda: recall(self._bus, claim, self._answering.window))
            answer = await self._answering.answer(
                request, earlier, stall, handoff.deadline, transcript
            )
        except ModelFailure as failure:
            answer = failure.problem
        except Exception as fault:
            structlog.get_logger().exception("seat failed")
            message = f"An unexpected {type(fault).__name__}. See the persona service's log."
            answer = Problem(code="model_error", message=message)
        if isinstance(answer, Problem):
            structlog.get_logger().warning("no answer", code=answer.code, model=model)
            seat = Seat(name=handoff.seat, agent=handoff.to_agent)
            answer = silence(claim.case_id, seat, request.mode, model, answer)
        else:
            structlog.get_logger().info("seat answered", model=model)
        transcript.conclude(answer.model_copy(update={"usage": transcript.usage}))
        if model:
            _count(handoff.to_agent, model, transcript.usage)


def _count(agent: str, model: str, usage: Usage) -> None:
    telemetry.TOKENS.labels(agent, model, "input").inc(usage.input_tokens)
    telemetry.TOKENS.labels(agent, model, "output").inc(usage.output_tokens)
    telemetry.COST.labels(agent, model).inc(usage.cost_usd or 0)
