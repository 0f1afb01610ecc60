"""The worker loop. Whether a message is acknowledged or comes again is decided here alone."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import structlog
from cachetools import LRUCache
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig

from magi_shared import telemetry, tracing
from magi_shared.bus import subjects
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.bus.streams import CASES
from magi_shared.contract.errors import Refusal
from magi_shared.jobs import Jobs
from magi_shared.service import poison
from magi_shared.service.pulling import Pull
from magi_shared.stores.connection import Bus

_AFTER_A_FAULT_S, _LONGEST_PAUSE_S = 1, 30


@dataclass(frozen=True)
class RetryAfter:
    """A handler's way to say that it is too early, and to ask for the message again."""

    seconds: float


Handler = Callable[[Msg], Awaitable[RetryAfter | None]]


@dataclass(frozen=True)
class Queue:
    """Durable work that replicas share. A handler writes first, and may see a message twice."""

    name: str
    subject: str
    handle: Handler
    slots: int = 64
    stream: str = CASES
    tries: int | None = 5
    """How often a handler may raise before its message is given up. Faults of the bus are free."""
    give_up: poison.GiveUp = poison.fail_case
    second_look: Handler | None = None
    """For an open case's entry that a cluster may have skipped. Each replica gets it at once."""

    def looked_at_twice(self) -> "Queue":
        return replace(self, second_look=self.handle)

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
    def __init__(self, bus: Bus, queue: Queue, ack_wait_s: float, jobs: Jobs) -> None:
        self._bus = bus
        self._queue, self._ack_wait_s, self._jobs = queue, ack_wait_s, jobs
        self._in_hand: dict[int, Msg] = {}
        self._faults: LRUCache[int, int] = LRUCache(10_000)
        """By sequence. The server's count will not do, since it includes every `RetryAfter`."""
        self._has_room = asyncio.Event()
        self._spans = tracing.spans()

    async def pull(self, nats: Client) -> None:
        """Nothing is pulled that cannot start at once, to time out in a buffer and run twice."""
        await Pull(nats, self._queue.stream, self._queue.name, self._take).run(self._room)

    async def offer(self, message: Msg) -> None:
        await self._room()
        await self._take(message)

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
            if self._faults:
                self._faults.pop(message.metadata.sequence.stream, None)
        except Exception as fault:
            outcome, later = await self._after(fault, message)
        finally:
            del self._in_hand[id(message)]
            self._has_room.set()
            telemetry.JOBS.labels(self._queue.name, outcome).inc()
            if self._spans and case_id:
                self._spans.job(case_id, self._queue.name, started_ns, outcome)
            # If this is lost too, the message comes again after the ack wait.
            with suppress(*BUS_FAULTS):
                await (message.nak(later.seconds) if later else message.ack())

    async def _after(self, fault: Exception, message: Msg) -> tuple[str, RetryAfter | None]:
        queue, seq = self._queue, message.metadata.sequence.stream
        log = structlog.get_logger().bind(queue=queue.name)
        if not (cause := poison.certain_cause(fault, message)):
            if isinstance(fault, BUS_FAULTS):
                log.warning("job put off", fault=repr(fault))
                return "failed", RetryAfter(0.5)
            if isinstance(fault, Refusal) and fault.retry_after_s:
                log.warning("job put off", fault=str(fault))
                return "later", RetryAfter(min(message.metadata.num_delivered, 5))
            log.exception("job failed")
            tries = self._faults[seq] = self._faults.get(seq, 0) + 1
            if not queue.tries or tries < queue.tries:
                return "failed", RetryAfter(min(tries * _AFTER_A_FAULT_S, _LONGEST_PAUSE_S))
            cause = poison.repeated_cause(fault, queue.name, tries)
        try:
            await queue.give_up(self._bus, message, cause)
        except Exception as hindrance:
            log.exception("job cannot be given up")
            return "failed", RetryAfter(0.5 if isinstance(hindrance, BUS_FAULTS) else 5)
        log.error("job given up", subject=message.subject, seq=seq, cause=cause.message)
        self._faults.pop(seq, None)
        return "poison", None
