"""Runs a service as a FastStream application."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

import structlog
from faststream import FastStream
from faststream.nats.message import NatsMessage
from nats.aio.msg import Msg
from nats.js.errors import NotFoundError
from starlette.types import ASGIApp

from magi_shared import telemetry
from magi_shared.bus.archive.roll_call import answer_roll_calls
from magi_shared.bus.disk import LASTING_SILENCE
from magi_shared.bus.faults import BUS_FAULTS, retry_forever, until_heard
from magi_shared.jobs import Jobs, cancel
from magi_shared.service.second_look import SecondLook
from magi_shared.service.worker import Queue, Worker
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus, connect

_CHECK_S = 2


@dataclass(frozen=True)
class RpcEndpoint:
    """Request and reply, shared among replicas. Nothing here outlives the process."""

    subject: str
    answer: Callable[[Msg], Awaitable[None]]


@dataclass(frozen=True)
class Service:
    queues: Sequence[Queue] = ()
    endpoints: Sequence[RpcEndpoint] = ()
    background_tasks: Sequence[Callable[[], Awaitable[None]]] = ()
    """Each runs for as long as the service does, and is started again if it fails."""
    not_ready: Callable[[], str | None] = lambda: None
    """Why the service is not ready, apart from the bus."""
    on_stopping: Callable[[], None] = lambda: None
    app: ASGIApp | None = None
    """Serves whatever HTTP is not a probe."""


Wiring = Callable[[Bus, Settings], AbstractAsyncContextManager[Service]]


class Host:
    def __init__(self, name: str, wire: Wiring, settings: Settings) -> None:
        self.name, self._wire, self._settings = name, wire, settings
        self._running: tuple[Bus, Service] | None = None
        self._queue_fault: str | None = None

    @property
    def app(self) -> ASGIApp | None:
        return self._running[1].app if self._running else None

    def not_ready(self) -> str | None:
        """Why the service is not ready, if it is not."""
        if not self._running:
            return f"The {self.name} is starting or stopping"
        bus, service = self._running
        if not bus.nats.is_connected:
            return "No connection to NATS"
        return self._queue_fault or service.not_ready()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On the way out, work in hand gets `drain_s` to finish and is then handed back."""
        with structlog.contextvars.bound_contextvars(service=self.name):
            async with (
                connect(self._settings, self.name) as bus,
                self._wire(bus, self._settings) as service,
                self._working(bus, service),
            ):
                self._running = bus, service
                structlog.get_logger().info("service started")
                try:
                    yield
                finally:
                    self._running = None

    @asynccontextmanager
    async def _working(self, bus: Bus, service: Service) -> AsyncIterator[None]:
        jobs = Jobs()
        await retry_forever(lambda: self._declare(bus, service.queues))
        ack_wait_s, replicated = self._settings.ack_wait_s, self._settings.nats_replicas > 1
        workers = [Worker(bus, queue, ack_wait_s, jobs) for queue in service.queues]
        doubted = [queue for queue in service.queues if queue.second_look and replicated]
        for endpoint in service.endpoints:
            self._serve(bus, endpoint, jobs)
        background_tasks = [
            *service.background_tasks,
            *(worker.hold for worker in workers),
            *(SecondLook(bus, queue, ack_wait_s, jobs).run for queue in doubted),
            lambda: self._watch(bus, service.queues),
        ]
        await answer_roll_calls(bus.nats, self.name, bus.archive.objects if bus.archive else None)
        await retry_forever(FastStream(bus.broker, logger=None).start)
        # Until the server has heard of the endpoints, a request finds nobody there.
        await retry_forever(lambda: until_heard(bus.nats))
        pulls = [asyncio.create_task(_keep_running(partial(w.pull, bus.nats))) for w in workers]
        background = [
            asyncio.create_task(_keep_running(background_task))
            for background_task in background_tasks
        ]
        try:
            yield
        finally:
            jobs.closing = True
            service.on_stopping()
            await cancel(*pulls)
            with suppress(*BUS_FAULTS):
                await asyncio.gather(*(subscriber.stop() for subscriber in bus.broker.subscribers))
            await jobs.finish(self._settings.drain_s)
            await cancel(*background)
            with suppress(*BUS_FAULTS):
                await until_heard(bus.nats, 1)

    def _serve(self, bus: Bus, endpoint: RpcEndpoint, jobs: Jobs) -> None:
        async def answer(message: Msg) -> None:
            try:
                await endpoint.answer(message)
            except Exception:
                structlog.get_logger().exception("request failed", subject=endpoint.subject)

        async def take(message: Msg) -> None:
            jobs.start(answer(message))

        bus.broker.subscriber(endpoint.subject, queue=self.name, no_reply=True, decoder=_undecoded)(
            take
        )

    async def _declare(self, bus: Bus, queues: Sequence[Queue]) -> None:
        ack_wait_s = self._settings.ack_wait_s
        await asyncio.gather(
            *(bus.js.add_consumer(q.stream, q.consumer(ack_wait_s)) for q in queues)
        )

    async def _watch(self, bus: Bus, queues: Sequence[Queue]) -> None:
        """Measure each queue's lag, and put back a durable that was deleted."""
        while True:
            try:
                for queue in queues:
                    try:
                        info = await bus.js.consumer_info(queue.stream, queue.name)
                        telemetry.QUEUE_LAG.labels(queue.name).set(info.num_pending or 0)
                    except NotFoundError:
                        await self._declare(bus, [queue])
                self._queue_fault = None
            except BUS_FAULTS as fault:
                self._queue_fault = f"A queue cannot be read: {fault!r}. {LASTING_SILENCE}"
            await asyncio.sleep(_CHECK_S)


async def _undecoded(message: NatsMessage) -> Msg:
    """FastStream would guess at a body without headers, and turn `42` into a number."""
    return message.raw_message


async def _keep_running(background_task: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            return await background_task()
        except BUS_FAULTS as fault:
            structlog.get_logger().warning("waiting for the bus", fault=repr(fault))
        except Exception:
            structlog.get_logger().exception("background task failed")
        await asyncio.sleep(0.5)
