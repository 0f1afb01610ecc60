"""Telling each recipient of what waits, and again for as long as reminders are due."""

from collections.abc import Container

import structlog
from nats.aio.msg import Msg

from magi_judge.notifications.channel import Channel, Undelivered, how_to_set_up, recipients
from magi_judge.outbox import pause_s
from magi_shared import telemetry
from magi_shared.contract.base import now
from magi_shared.contract.notices import Delivery, Notice
from magi_shared.contract.pending import Pending
from magi_shared.contract.result import Vote
from magi_shared.domain.case_state import Claim, Outcome, page_of
from magi_shared.service.worker import RetryAfter
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus
from magi_shared.stores.notices import Notices

LONGEST_PAUSE_S = 300
SHORTEST_REMINDER_S = 60


class Telling:
    def __init__(self, bus: Bus, name: str, channel: Channel, public_url: str) -> None:
        self._bus, self._notices = bus, Notices(bus.work)
        self._name, self._channel, self._public_url = name, channel, public_url

    async def handle(self, message: Msg) -> RetryAfter | None:
        """The timer is the list's entry itself, put off until the next try or reminder."""
        pending = Pending.model_validate_json(message.data)
        pauses = []
        for recipient in recipients(pending.notify).get(self._name, ()):
            await self._bus.log.require(message.metadata.sequence.stream)
            if not await self._bus.pending.still_waits(pending):
                return None
            if pause := await self._tell(pending, recipient):
                pauses.append(pause)
        return RetryAfter(min(pauses)) if pauses else None

    async def _tell(self, pending: Pending, recipient: str) -> float | None:
        """Gives the time until they are next to be told, if they are."""
        remind = pending.notify and pending.notify.remind
        every_s = max(remind, SHORTEST_REMINDER_S) if remind else None
        before = await self._notices.delivery(pending, self._name, recipient)
        late_s = (now() - (before.told or pending.ts)).total_seconds()
        if before.told:
            if not every_s:
                return None
            if (late_s := late_s - every_s) < 0:
                return -late_s
        if not (notice := await self._notice(pending)):
            return None
        try:
            await self._channel.tell(notice, recipient, again=bool(before.told))
        except Undelivered as failure:
            report_failure(self._name, failure)
            if (failed := before.model_copy(update={"fault": str(failure)})) != before:
                await self._notices.note(pending, recipient, failed)
            return failure.retry_after_s + pause_s(late_s, LONGEST_PAUSE_S)
        telemetry.NOTIFICATIONS.labels(self._name, "sent").inc()
        await self._notices.note(pending, recipient, Delivery(channel=self._name, told=now()))
        return every_s

    async def _notice(self, pending: Pending) -> Notice | None:
        """None if the case has been deleted."""
        claim = await self._bus.cases.last_claim(pending.case_id)
        if not (claim and (request := claim.request)):
            return None
        votes = await self._votes(pending, claim)
        # A service that was not given MAGI_PUBLIC_URL makes a link with no host.
        has_host = not pending.url.startswith("/")
        return Notice(
            pending=pending,
            url=pending.url if has_host else page_of(pending.case_id, self._public_url),
            council=claim.council.name if claim.mode == "judge" else None,
            # Each is far more than a channel shows, so that it still sees a cut to mark.
            question=request.question[:20_000],
            context=request.context_text[:20_000],
            metadata=request.metadata,
            attachments=len(request.attachments),
            votes=[
                vote.model_copy(update={"analysis": "", "findings": [], "checks": []})
                for vote in votes
            ],
        )

    async def _votes(self, pending: Pending, claim: Claim) -> list[Vote]:
        """A call comes with the votes of the council that could not settle it, if one tried."""
        ruling = None if pending.tool else claim.proposed
        cases, linked = self._bus.cases, pending.linked_case_id
        match await cases.latest_state(linked) if linked else None:
            case StoredState(_, Claim() | Outcome() as state):
                result = await cases.result(state)
                ruling = result.final or result.proposed
        return ruling.agent_verdicts if ruling else []


def report_failure(channel: str, failure: Undelivered) -> None:
    telemetry.NOTIFICATIONS.labels(channel, "failed").inc()
    structlog.get_logger().warning("notification failed", channel=channel, fault=str(failure))


async def report_missing(set_up: Container[str], message: Msg) -> None:
    """A channel that is not set up has no queue, so nothing else would say that nobody is told."""
    for name in recipients(Pending.model_validate_json(message.data).notify):
        if name not in set_up:
            telemetry.NOTIFICATIONS.labels(name, "not_set_up").inc()
            mend = how_to_set_up(name)
            structlog.get_logger().error("channel not set up", channel=name, mend=mend)
