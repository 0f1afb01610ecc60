"""A stream with what has been moved out of it: the same entries, under the same sequences.

A move stores a case in the archive before it takes anything from JetStream, and takes the claim
first. So JetStream is asked first, and its answer was whole if the claim is still there afterwards.
Open cases therefore never need the archive.
"""

import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing

from magi_shared.bus import subjects
from magi_shared.bus.archive import keys
from magi_shared.bus.archive.link import Link
from magi_shared.bus.batches import Write
from magi_shared.bus.jetstream_rpc import JetStreamRpc
from magi_shared.bus.log import Entry, Log
from magi_shared.bus.streams import CASES

_CHUNK, _CHUNK_BYTES = 500, 2 << 20


class ArchivedLog(Log):
    def __init__(self, rpc: JetStreamRpc, link: Link, stream: str = CASES) -> None:
        super().__init__(rpc, stream)
        self.live = Log(rpc, stream)
        """JetStream alone."""
        self._link, self._whereabouts = link, link.whereabouts

    async def append(
        self, subject: str, data: bytes, *, after: int = 0, chain: str | None = None
    ) -> int | None:
        """The condition holds for the archive's entries too, but not where cases share a key."""
        key, pattern = keys.key_of(subject), chain or subject
        if not (key and keys.case_of(key)):
            return await self.live.append(subject, data, after=after, chain=chain)
        if not after and subject == subjects.state(key, "claim"):
            return await self._claim(key, data)
        if not after and await self._archived(pattern):
            return None
        seq = await self.live.append(subject, data, after=after, chain=chain)
        moved = await self._archived(pattern) if after and not seq else []
        if moved and moved[-1].seq == after:
            return await self._append_after_moved(subject, data, after, pattern)
        return seq

    async def append_together(self, writes: Sequence[Write]) -> int | None:
        key = keys.key_of(writes[0].subject) if writes and self.batches.in_use else None
        whole = key and await self._whereabouts.is_whole(key)
        return await super().append_together(writes) if whole else None

    async def last(self, subject: str) -> Entry | None:
        """For a pattern that spans cases, only JetStream answers."""
        asked_at = time.monotonic()
        if entry := await self.live.last(subject):
            if subject.startswith("magi.record.") and subject.endswith(".*"):
                self._whereabouts.saw(entry.subject, asked_at)
            return entry
        return max(await self._archived(subject), key=keys.seq_of, default=None)

    async def next(self, subject: str, after: int) -> Entry | None:
        """For ">", which is asked only about the log's end, only JetStream answers."""
        entry = await self.live.next(subject, after)
        if subject == ">":
            return entry
        async with aclosing(self._moved(subject, after, entry.seq if entry else None)) as moved:
            return await anext(moved, entry)

    async def read(
        self, subject: str, after: int = 0, until: int | None = None
    ) -> AsyncGenerator[Entry]:
        async with aclosing(self.live.read(subject, after, until)) as entries:
            more = True
            while more:
                chunk, more = await _some(entries)
                end = chunk[-1].seq if more else until
                async for moved in self._moved(subject, after, end):
                    while chunk and chunk[0].seq <= moved.seq:
                        if (entry := chunk.popleft()).seq < moved.seq:
                            yield entry
                    yield moved
                for entry in chunk:
                    yield entry
                after = end or 0

    async def purge(self, subject: str, *, before: int | None = None) -> None:
        await self._unreserve(subject)
        await self.live.purge(subject, before=before)
        await self._remove_moved(subject, before)

    async def erase(self, subject: str, *, before: int | None = None) -> None:
        await self._unreserve(subject)
        await self.live.erase(subject, before=before)
        if self._stream == CASES and (moved := await self._archived(subject)):
            await self._link.hurry_past(moved[-1].seq)
        await self._remove_moved(subject, before)

    async def _unreserve(self, subject: str) -> None:
        """A claim's reservation goes before the claim does. See `_claim`."""
        if (key := keys.key_of(subject)) and subject == subjects.state(key, "claim"):
            await self.live.purge(subjects.reservation(key))

    async def _remove_moved(self, subject: str, before: int | None) -> None:
        """With `before` it may be the tidying of an open case, which must not need the archive."""
        key = keys.key_of(subject)
        if not key or (before and await self._whereabouts.is_whole(key)):
            return
        if archive := await self._link.archive():
            await archive.remove(key, subject, before)

    async def _claim(self, case_id: str, data: bytes) -> int | None:
        """Store a case's first claim, unless its id is in use.

        A writer may stall between its look and its write, while the same id is decided and moved.
        So the claim goes only on top of a reservation that was there before the look. Any other
        claim covers that up, and reservations are purged before claims are.
        """
        claim, states = subjects.state(case_id, "claim"), subjects.state(case_id, "*")
        asked_at, seq = time.monotonic(), None
        if self._whereabouts.new.pop(case_id, False):
            seq = await self.live.append(claim, data, chain=states)
        while not seq:
            reserved = await self._reserve(case_id)
            if await self.last(states):
                return None
            chain = subjects.claim_or_reservation(case_id)
            seq = await self.live.append(claim, data, after=reserved, chain=chain)
        self._whereabouts.saw(claim, asked_at)
        return seq

    async def _reserve(self, case_id: str) -> int:
        """Rivals share one, so that none can keep another from finishing."""
        subject = subjects.reservation(case_id)
        while not (seq := await self.live.append(subject, b"")):
            if there := await self.live.last(subject):
                return there.seq
        return seq

    async def _append_after_moved(
        self, subject: str, data: bytes, after: int, chain: str
    ) -> int | None:
        """On top of an entry that has gone, though an earlier one may not have gone yet."""
        left = await self.live.last(chain)
        if left and left.seq > after:
            return None
        return await self.live.append(subject, data, after=left.seq if left else 0, chain=chain)

    async def _archived(self, pattern: str) -> list[Entry]:
        key = keys.key_of(pattern)
        if not key or await self._whereabouts.is_whole(key):
            return []
        archive = await self._link.archive()
        return keys.matching(pattern, await archive.get(key)) if archive else []

    async def _moved(self, pattern: str, after: int, until: int | None) -> AsyncGenerator[Entry]:
        if self._stream == CASES and keys.spans_cases(pattern):
            through = await self._link.moved_through()
            end = through if until is None else min(through, until)
            if after < end and (archive := await self._link.archive()):
                async for entry in archive.between(pattern, after, end):
                    yield entry
        for entry in await self._archived(pattern):
            if after < entry.seq and (until is None or entry.seq <= until):
                yield entry


async def _some(entries: AsyncIterator[Entry]) -> tuple[deque[Entry], bool]:
    """The next few, and whether more may follow."""
    chunk: deque[Entry] = deque()
    size = 0
    async for entry in entries:
        chunk.append(entry)
        size += len(entry.data)
        if len(chunk) == _CHUNK or size > _CHUNK_BYTES:
            return chunk, True
    return chunk, False
