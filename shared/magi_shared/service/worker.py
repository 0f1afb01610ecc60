"""The worker loop. Whether a message is acknowledged or comes again is decided here alone."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig

from magi_shared import telemetry, tracing
from magi_shared.bus import subjects
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.bus.streams import CASES
from magi_shared.contract.later_keys import NeedsUpgrade
from magi_shared.jobs import Jobs
from magi_shared.service.pulling import Pull


@dataclass(frozen=True)
class RetryAfter:
    """A handler's way to say that it is too early, and to ask for the message again."""

    seconds: float


@dataclass(frozen=True)
class Queue:
    """Durable work that replicas share. A handler writes first, and may see a message twice."""

    name: str
    subject: str
    handle: Callable[[Msg], Awaitable[RetryAfter | None]]
    slots: int = 64
    stream: str = CASES

    def consumer(self, ack_wait_s: float) -> ConsumerConfig:
        return ConsumerConfig(
            durable_name=self.name,
            filter_subject=self.subject,
            ack_policy=AckPolicy.EXPLICIT,
            ack_wait=ack_wait_s,
            # Messages put off until later count as pending.
            max_ack_pending=-1,
        )


class Worker:
    def __init__(self, queue: Queue, ack_wait_s: float, jobs: Jobs) -> None:
        self._queue, self._ack_wait_s, self._jobs = queue, ack_wait_s, jobs
        self._in_hand: dict[int, Msg] = {}
        self._has_room = asyncio.Event()
        self._spans = tracing.spans()

    async def pull(self, nats: Client) -> None:
        """Nothing is pulled that cannot start at once, to time out in a buffer and run twice."""
        await Pull(nats, self._queue.stream, self._queue.name, self._take).run(self._room)

    async def _room(self) -> int:
        while (free := self._queue.slots - len(self._in_hand)) <= 0:
            self._has_room.clear()
            await self._has_room.wait()
        return free

    async def _take(self, message: Msg) -> None:
        if self._jobs.closing:
            await message.nak()
        else:
            self._in_hand[id(message)] = message
            self._jobs.start(self._work(message))

    async def hold(self) -> None:
        """Keep telling the server that the work in hand goes on."""
        while True:
            await asyncio.sleep(self._ack_wait_s / 4)
            for message in list(self._in_hand.values()):
                with suppress(*BUS_FAULTS):
                    await message.in_progress()

    async def _work(self, message: Msg) -> None:
        case_id = subjects.case_id_in(message.subject) if self._queue.stream == CASES else None
        if case_id:
            structlog.contextvars.bind_contextvars(case_id=case_id)
        started_ns = time.time_ns()
        outcome = "handed_back"
        later: RetryAfter | None = RetryAfter(0)
        try:
            later = await self._queue.handle(message)
            outcome = "later" if later else "done"
        except BUS_FAULTS as fault:
            structlog.get_logger().warning("job put off", queue=self._queue.name, fault=repr(fault))
            outcome, later = "failed", RetryAfter(0.5)
        except NeedsUpgrade as lack:
            structlog.get_logger().warning("job put off", queue=self._queue.name, fault=str(lack))
            outcome, later = "later", RetryAfter(min(message.metadata.num_delivered, 5))
        except Exception:
            structlog.get_logger().exception("job failed", queue=self._queue.name)
            outcome, later = "failed", RetryAfter(min(message.metadata.num_delivered, 30))
        finally:
            del self._in_hand[id(message)]
            self._has_room.set()
            telemetry.JOBS.labels(self._queue.name, outcome).inc()
            if self._spans and case_id:
                self._spans.job(case_id, self._queue.name, started_ns, outcome)
            # If this is lost too, the message comes again after the ack wait.
            with suppress(*BUS_FAULTS):
                await (message.nak(later.seconds) if later else message.ack())
