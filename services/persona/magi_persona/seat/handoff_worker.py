"""An agent takes its seat on a case: one handoff, from delivery to acknowledgement."""

import asyncio

import structlog
from nats.aio.msg import Msg

from magi_persona.runtime.interruptions import Fenced, HandBack, Suspended
from magi_persona.runtime.seat_writer import SeatWriter
from magi_persona.seat.agent_runner import AgentRunner
from magi_persona.seat.timekeeper import Timekeeper
from magi_shared import telemetry
from magi_shared.bus.faults import StaleRead
from magi_shared.contract.errors import Problem
from magi_shared.contract.events import Answer, Handoff, Waiting, failed_answer
from magi_shared.contract.result import Usage
from magi_shared.domain.case_state import Claim, page_of
from magi_shared.jobs import cancel
from magi_shared.models.clock import Clock
from magi_shared.models.vocabulary import ModelFailure
from magi_shared.service.worker import RetryAfter
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus

_MOST_DELIVERIES, _MOST_FOR_A_TASK = 20, 200
"""Past this, the case itself is likely to be what kills the workers."""
_WHILE_PAUSED_S = 5


class HandoffWorker:
    def __init__(self, bus: Bus, runner: AgentRunner, settings: Settings) -> None:
        self._bus, self._runner, self._settings = bus, runner, settings

    async def handle(self, message: Msg) -> RetryAfter | None:
        handoff = Handoff.model_validate_json(message.data)
        undecided = await self._bus.cases.open_claim(handoff.case_id)
        if not undecided or undecided[1].round > handoff.round:
            return None
        seq, claim = undecided
        if claim.round < handoff.round or not claim.seats:
            raise StaleRead
        pauses = self._bus.pauses
        # A vote makes do with what was known a second ago, which saves it a request.
        paused = await pauses.refresh() if handoff.mode == "task" else pauses.agents
        if handoff.to_agent in paused:
            return RetryAfter(min(0.2 * message.metadata.num_delivered, _WHILE_PAUSED_S))
        if not (needs := self._runner.needs) <= claim.needs:
            # From here on, no service that would ignore a key of this agent's file takes part.
            await self._bus.cases.append_state(claim.amended(needs=claim.needs | needs), after=seq)
            return RetryAfter(0.01)
        timekeeper = Timekeeper(self._bus, handoff, claim)
        await timekeeper.start()
        if timekeeper.clock.seconds_left <= 0:
            return None
        structlog.contextvars.bind_contextvars(agent=handoff.to_agent)
        writer = SeatWriter(self._bus.log, handoff, watching=not claim.unwatched)
        try:
            if await writer.begin():
                deliveries = message.metadata.num_delivered
                await self._work(handoff, claim, writer, timekeeper, deliveries)
        except Fenced:
            # The message is the other worker's now. It must come again if that one dies too.
            return RetryAfter(self._settings.ack_wait_s)
        except HandBack:
            return RetryAfter(0.1)
        return None

    async def handle_if_untaken(self, message: Msg) -> RetryAfter | None:
        """Replicas that all have the handoff must not keep taking the seat from each other."""
        handoff = Handoff.model_validate_json(message.data)
        untaken = await self._bus.cases.awaits_worker(handoff.case_id, handoff.seat, handoff.round)
        return await self.handle(message) if untaken else None

    async def _work(
        self,
        handoff: Handoff,
        claim: Claim,
        writer: SeatWriter,
        timekeeper: Timekeeper,
        deliveries: int,
    ) -> None:
        """Until the answer or a wait is stored, or the case closes without it."""
        clock = timekeeper.clock
        tasks = [
            asyncio.create_task(self._answer(handoff, claim, writer, clock, deliveries)),
            asyncio.create_task(writer.write()),
            asyncio.create_task(self._bus.cases.until_closed(claim.case_id, just_seen_open=True)),
        ]
        if clock.background:
            tasks.append(asyncio.create_task(timekeeper.keep_judge_told()))
        try:
            for done in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                done.result()
        finally:
            await cancel(*tasks)

    async def _answer(
        self, handoff: Handoff, claim: Claim, writer: SeatWriter, clock: Clock, deliveries: int
    ) -> None:
        """Whatever goes wrong, the seat gets its answer."""
        seat = next(seat for seat in claim.seats if seat.name == handoff.seat)
        model, before = None, writer.usage
        answer: Answer | Problem
        try:
            # A delivery that was put off, as for a pause, began no attempt.
            tries = min(deliveries, writer.attempt)
            if tries > (_MOST_FOR_A_TASK if claim.mode == "task" else _MOST_DELIVERIES):
                raise ModelFailure("unavailable", f"{tries - 1} workers stopped on this case.")
            pooled = self._runner.model_for(claim, seat)
            model = writer.model = pooled.name
            answer = await self._runner.answer(claim, seat, pooled, clock, writer)
        except Suspended as wait:
            writer.add(self._waiting(handoff, wait, clock))
            await writer.flush()
            return
        except HandBack:
            await writer.flush()
            raise
        except ModelFailure as failure:
            answer = failure.problem
        except Exception as fault:
            structlog.get_logger().exception("seat failed")
            message = f"An unexpected {type(fault).__name__}. See the persona service's log."
            answer = Problem(code="model_error", message=message)
        finally:
            if model:
                _count(seat.agent, model, before, writer.usage)
        if isinstance(answer, Problem):
            structlog.get_logger().warning("no answer", code=answer.code, model=model)
            answer = failed_answer(claim.case_id, seat, claim.mode, model, answer, claim.round)
        else:
            structlog.get_logger().info("seat answered", model=model)
        await writer.conclude(answer, model)

    def _waiting(self, handoff: Handoff, wait: Suspended, clock: Clock) -> Waiting:
        return Waiting(
            type="consulting" if wait.reason == "case" else "waiting",
            case_id=handoff.case_id,
            agent=handoff.to_agent,
            seat=handoff.seat,
            round=handoff.round,
            leg=handoff.leg,
            reason=wait.reason,
            url=page_of(handoff.case_id, self._settings.public_url),
            ids=wait.ids,
            seconds_left=clock.seconds_left,
        )


def _count(agent: str, model: str, before: Usage, after: Usage) -> None:
    telemetry.TOKENS.labels(agent, model, "input").inc(after.input_tokens - before.input_tokens)
    telemetry.TOKENS.labels(agent, model, "output").inc(after.output_tokens - before.output_tokens)
    telemetry.COST.labels(agent, model).inc(max((after.cost_usd or 0) - (before.cost_usd or 0), 0))
