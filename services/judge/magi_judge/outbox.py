"""A queue of its own for each place outside MAGI that is sent to, so that none delays another."""

import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from nats.aio.msg import Msg
from nats.js.api import ConsumerConfig, DeliverPolicy
from nats.js.errors import NotFoundError

from magi_shared.bus.faults import retry_forever
from magi_shared.bus.streams import CASES
from magi_shared.service.poison import GiveUp, only_drop
from magi_shared.service.worker import Queue, RetryAfter
from magi_shared.stores.connection import Bus

GIVE_UP_S = 86_400
SLOTS = 16


@dataclass(frozen=True)
class Outbox(Queue):
    slots: int = SLOTS
    give_up: GiveUp = only_drop
    more_subjects: Sequence[str] = ()
    first_seq: int = 1

    def consumer(self, ack_wait_s: float) -> ConsumerConfig:
        config = replace(
            super().consumer(ack_wait_s),
            deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
            opt_start_seq=self.first_seq,
            # The server drops the queue of an address that no judge has any more.
            inactive_threshold=2 * GIVE_UP_S,
        )
        if not self.more_subjects:
            return config
        every = [self.subject, *self.more_subjects]
        return replace(config, filter_subject=None, filter_subjects=every)


async def from_now_on(
    bus: Bus,
    ack_wait_s: float,
    name: str,
    subjects: Sequence[str],
    handle: Callable[[Msg], Awaitable[RetryAfter | None]],
) -> Outbox:
    """A new outbox starts at the end of the log. A replica that loses that race retries."""

    async def declare() -> Outbox:
        try:
            first_seq = (await bus.js.consumer_info(CASES, name)).config.opt_start_seq
        except NotFoundError:
            first_seq = await bus.log.head() + 1
        first, *more = subjects
        outbox = Outbox(name, first, handle, more_subjects=more, first_seq=first_seq or 1)
        await bus.js.add_consumer(CASES, outbox.consumer(ack_wait_s))
        return outbox

    return await retry_forever(declare)


def pause_s(late_s: float, longest_s: float) -> float:
    """Waiting for as long again doubles the pause, with nothing to remember."""
    return min(max(late_s, 1), longest_s) * random.uniform(0.8, 1.2)
