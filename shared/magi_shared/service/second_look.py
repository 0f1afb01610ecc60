"""Handling what a cluster's queue may have skipped.

As a server's disk fills, a queue that it leads can pass over the log's latest entries, and never
deliver them. That server then gives up the lead. So after any change of leader, the entries from
about then are handled once more, if the queue is done with them and their case is still open.
"""

import asyncio
import math
import time
from dataclasses import replace

from nats.aio.client import Client
from nats.aio.msg import Msg

from magi_shared.bus import subjects
from magi_shared.bus.log import Entry, Log
from magi_shared.jobs import Jobs
from magi_shared.service.worker import Queue, Worker
from magi_shared.stores.connection import Bus

_LOOK_EVERY_S = 10
_ENTRIES_BEFORE, _ENTRIES_AFTER = 5000, 500


class _Copy(Msg):
    """An entry as a second delivery. The server knows nothing of it, so it keeps its own time."""

    def __init__(self, nats: Client, queue: Queue, entry: Entry) -> None:
        reply = f"$JS.ACK.{queue.stream}.{queue.name}.2.{entry.seq}.0.0.0"
        super().__init__(nats, entry.subject, reply, entry.data)
        self.due, self.done = 0.0, False

    async def ack(self) -> None:
        self.done = True

    async def nak(self, delay: float | None = None) -> None:
        self.due = time.monotonic() + (delay or 0)


class SecondLook:
    def __init__(self, bus: Bus, queue: Queue, ack_wait_s: float, jobs: Jobs) -> None:
        assert queue.second_look
        self._bus, self._log, self._queue = bus, Log(bus.rpc), queue
        self._worker = Worker(bus, replace(queue, handle=queue.second_look), ack_wait_s, jobs)
        self._leader: object = None
        self._head = 0
        self._doubted_after = self._doubted_until = 0
        self._copies: dict[int, _Copy] = {}

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY_S)
            await self.look()

    async def look(self) -> None:
        """The first look doubts the log's end, since the leader may have changed before it."""
        head = await self._log.last_seq()
        queue = await self._bus.js.consumer_info(self._queue.stream, self._queue.name)
        assert queue.cluster
        assert queue.ack_floor
        if (leader := (queue.cluster.leader, queue.cluster.leader_since)) != self._leader:
            if self._doubted_after == self._doubted_until:
                self._doubted_after = max((self._head or head) - _ENTRIES_BEFORE, 0)
            self._doubted_until = head + _ENTRIES_AFTER
        self._leader, self._head = leader, head
        is_busy = queue.num_pending or queue.num_ack_pending
        done = min(queue.ack_floor.stream_seq if is_busy else head, self._doubted_until)
        if self._doubted_after < done:
            await self._copy(self._doubted_after, done)
            self._doubted_after = done
        await self._hand_over_what_is_due()

    async def _copy(self, after: int, until: int) -> None:
        entries = [entry async for entry in self._log.read(self._queue.subject, after, until)]
        closings = [subjects.case(subjects.case_id_in(e.subject), "closed") for e in entries]
        closed = await self._log.those_stored(closings)
        for entry, closing in zip(entries, closings, strict=True):
            if closing not in closed:
                self._copies.setdefault(entry.seq, _Copy(self._bus.nats, self._queue, entry))

    async def _hand_over_what_is_due(self) -> None:
        self._copies = {seq: copy for seq, copy in self._copies.items() if not copy.done}
        for copy in self._copies.values():
            if copy.due <= time.monotonic():
                copy.due = math.inf
                await self._worker.offer(copy)
