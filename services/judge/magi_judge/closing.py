"""What follows from an outcome or a tombstone, whoever wrote it."""

import structlog
from nats.aio.msg import Msg

from magi_judge.bookkeeping import Bookkeeping
from magi_shared import telemetry
from magi_shared.bus.batches import came_in_batch
from magi_shared.contract.base import now
from magi_shared.contract.events import InputResponse
from magi_shared.domain.case_state import Claim, Outcome, Tombstone
from magi_shared.service.worker import RetryAfter
from magi_shared.settings import Settings
from magi_shared.stores.cases import StoredState, closing_events
from magi_shared.stores.connection import Bus

_SECOND_SWEEP_S = 600
_LONGEST_PAUSE_S = 30


class Closing:
    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._bus, self._books = bus, Bookkeeping(bus, settings)

    async def close(self, message: Msg) -> RetryAfter | None:
        outcome, cases = Outcome.model_validate_json(message.data), self._bus.cases
        if outcome.result.overruling:
            return None
        closed, deleted = came_in_batch(message), False
        if (deliveries := message.metadata.num_delivered) > 1:
            stored = await cases.latest_state(outcome.case_id)
            deleted = bool(stored and isinstance(stored.state, Tombstone))
            closed = deleted or bool(await cases.closed_at(outcome.case_id))
        elif closed:
            _report(outcome)
        if closed and not deleted:
            await self._tell_parent(outcome)
        kept = await self._books.keep(outcome, closed=closed, deleted=deleted)
        if not closed:
            await self._close(outcome)
            await self._tell_parent(outcome)
        return None if kept else RetryAfter(min(0.5 * deliveries, _LONGEST_PAUSE_S))

    async def _close(self, outcome: Outcome) -> None:
        cases, final = self._bus.cases, outcome.result.final
        if final and final.decided_by in ("person", "expiry"):
            await cases.end_wait(outcome.case_id)
        for event in closing_events(outcome.result):
            stored = await cases.append_once(event)
        if stored:
            _report(outcome)

    async def _tell_parent(self, outcome: Outcome) -> None:
        if not (link := outcome.parent):
            return
        result = outcome.result
        match await self._bus.cases.latest_state(link.case_id):
            case StoredState(_, Claim()) if link.awaited_as:
                reply = InputResponse(
                    case_id=link.case_id,
                    input_id=link.awaited_as,
                    tool_use_id=link.tool_use_id,
                    output=result.model_dump(mode="json"),
                    by=result.case_id,
                )
                await self._bus.cases.append_once(reply)

    async def sweep(self, message: Msg) -> RetryAfter | None:
        """Finish a deletion, and do it again later: a worker that was paused may still write."""
        tombstone = Tombstone.model_validate_json(message.data)
        await self._bus.cases.erase(tombstone, message.metadata.sequence.stream)
        left = _SECOND_SWEEP_S - (now() - tombstone.ts).total_seconds()
        return RetryAfter(left) if left > 1 else None


def _report(outcome: Outcome) -> None:
    result = outcome.result
    verdict = result.final.verdict if result.final else "none"
    votes = result.final.agent_verdicts if result.final else []
    structlog.get_logger().info("case closed", status=result.status, verdict=verdict)
    telemetry.CASES.labels(result.mode, result.status, verdict).inc()
    seconds = (outcome.ts - result.timestamp).total_seconds()
    telemetry.CASE_SECONDS.labels(result.mode).observe(seconds)
    if result.final and result.final.split:
        telemetry.SPLITS.inc()
    for vote in votes:
        telemetry.VOTES.labels(vote.agent_name, vote.verdict).inc()
        if vote.error:
            telemetry.ABSTENTIONS.labels(vote.agent_name, vote.error.code).inc()
