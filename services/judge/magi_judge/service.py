"""The judge's wiring."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from nats.aio.msg import Msg

from magi_judge.closing import Closing
from magi_judge.deadlines import Deadlines
from magi_judge.housekeeping.archiving import Archiving
from magi_judge.housekeeping.expiry import Expiry
from magi_judge.housekeeping.retention import Retention
from magi_judge.housekeeping.upload_cleanup import unused_uploads
from magi_judge.notifications.setup import notification_queues
from magi_judge.vote_counter import VoteCounter
from magi_judge.webhooks import addresses
from magi_shared import tracing
from magi_shared.bus import subjects
from magi_shared.domain.case_state import Outcome
from magi_shared.service.host import Service
from magi_shared.service.worker import Queue, RetryAfter
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


@asynccontextmanager
async def wire(bus: Bus, settings: Settings) -> AsyncIterator[Service]:
    counter = VoteCounter(bus, settings.public_url)
    deadlines, closing, spans = Deadlines(bus, counter), Closing(bus, settings), tracing.spans()

    async def close(message: Msg) -> RetryAfter | None:
        later = await closing.close(message)
        if spans and not later:
            spans.case(Outcome.model_validate_json(message.data))
        return later

    of_open_cases = [
        Queue("judge-answers", subjects.seat("*", "*", "*", "done"), counter.count),
        Queue("judge-deadlines", subjects.case("*", "opened"), deadlines.watch),
        Queue("judge-expiry", subjects.PENDING, Expiry(bus).watch),
        Queue("judge-outcomes", subjects.state("*", "outcome"), close),
    ]
    days = settings.retention_days
    async with AsyncExitStack() as opened:
        outboxes = [
            await opened.enter_async_context(address.outbox(bus, settings.ack_wait_s))
            for address in addresses(settings)
        ]
        outboxes += await opened.enter_async_context(notification_queues(bus, settings))
        yield Service(
            queues=[
                *(queue.looked_at_twice() for queue in of_open_cases),
                Queue(
                    "judge-tombstones",
                    subjects.state("*", "deleted"),
                    closing.sweep,
                    slots=2,
                    tries=None,
                ),
                unused_uploads(bus),
                *outboxes,
            ],
            background_tasks=[
                bus.audit.follow,
                *([Retention(bus, days).enforce] if days else []),
                *([Archiving(bus, bus.archive).run] if bus.archive else []),
            ],
        )
