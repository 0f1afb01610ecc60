"""Waking whoever waits on a case, when one of its events passes on the live feed."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from nats.aio.client import Client
from nats.aio.msg import Msg

from magi_shared.bus import subjects


class Signals:
    """A connection subscribes once to each kind of event, which is cheaper than once a case."""

    def __init__(self, nats: Client) -> None:
        self._nats = nats
        self._kinds: set[str] = set()
        self._waiting: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    @asynccontextmanager
    async def of(
        self, case_id: str, kinds: Sequence[str], or_of: str | None = None
    ) -> AsyncIterator[asyncio.Event]:
        """The event is a hint to look again: it may be set for another kind, or be missed."""
        for kind in set(kinds) - self._kinds:
            await self._nats.subscribe(subjects.live("*", kind), cb=self._hear)
            self._kinds.add(kind)
        ids, signalled = {case_id, or_of or case_id}, asyncio.Event()
        for id in ids:
            self._waiting[id].add(signalled)
        try:
            yield signalled
        finally:
            for id in ids:
                self._waiting[id].remove(signalled)
                if not self._waiting[id]:
                    del self._waiting[id]

    async def _hear(self, message: Msg) -> None:
        for signalled in self._waiting.get(subjects.case_id_in(message.subject), ()):
            signalled.set()
