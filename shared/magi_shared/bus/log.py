"""Reading and appending to a stream, as bytes."""

import asyncio
import time
from binascii import a2b_base64
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any

from nats.aio.msg import Msg
from nats.js.errors import APIError
from pydantic_core import to_json

from magi_shared.bus.batches import Batches, Write, expecting
from magi_shared.bus.faults import StaleRead, retry_forever
from magi_shared.bus.jetstream_rpc import TIMEOUT_S, JetStreamRpc
from magi_shared.bus.streams import CASES, JOBS, WORK

_WRONG_LAST_SEQUENCE = 10071
_ANOTHER_WRITE_IN_FLIGHT = 10164
_NO_SUCH_MESSAGE = 10037
_ALREADY_DELETED = ("not found", "no message found", "deleted message", "EOF")
"""By its words, since one error code stands for these and for a failure of the disk."""
_BLOCK_BYTES, _PAD_BYTES = 8_000_000, 500_000
_PADDING = {CASES: "magi.conversation.padding", WORK: "magi.work.padding", JOBS: "magi.job.padding"}
_NEVER_STORED = "magi.conversation.nothing"
_PAGE, _PAGE_BYTES = 500, 2 << 20


@dataclass(frozen=True, slots=True)
class Entry:
    seq: int
    subject: str
    data: bytes

    @classmethod
    def copied_in(cls, message: Msg) -> "Entry":
        """The entry that a republished message or a direct get carries."""
        headers = message.headers or {}
        return cls(int(headers["Nats-Sequence"]), headers["Nats-Subject"], message.data)


class Log:
    """Any call may time out and still have happened, so every write is safe to repeat."""

    def __init__(self, rpc: JetStreamRpc, stream: str = CASES) -> None:
        self._call, self._nats, self._stream = rpc.call, rpc.nats, stream
        self._js = self._nats.jetstream(timeout=TIMEOUT_S)
        self.batches = Batches(rpc, stream)

    async def append(
        self, subject: str, data: bytes, *, after: int = 0, chain: str | None = None
    ) -> int | None:
        """Append if the last entry on the subject, or on the pattern `chain`, is `after`.

        Gives the new sequence, or None if somebody else was first.
        """
        headers, give_up_at = expecting(after, chain), time.monotonic() + TIMEOUT_S
        while error := (answer := await self._call(subject, data, headers)).get("error"):
            if error.get("err_code") == _WRONG_LAST_SEQUENCE:
                return None
            if error.get("err_code") != _ANOTHER_WRITE_IN_FLIGHT or time.monotonic() > give_up_at:
                APIError.from_error(error)
            await asyncio.sleep(0.01)
        return int(answer["seq"])

    async def append_retrying(
        self, subject: str, data: bytes, after: int = 0, chain: str | None = None
    ) -> int | None:
        """`append`, through any outage. No rival may write the same `data`."""
        if seq := await retry_forever(lambda: self.append(subject, data, after=after, chain=chain)):
            return seq
        # It may have been our own write, stored though its acknowledgement was lost.
        found = await retry_forever(lambda: self.next(chain or subject, after))
        return found.seq if found and found.data == data else None

    async def append_together(self, writes: Sequence[Write]) -> int | None:
        """A short cut that stores all or none, and gives the last one's sequence.

        After None, append them one by one. They may have been stored all the same.
        """
        return await self.batches.append(writes)

    async def add(self, subject: str, data: bytes) -> int:
        """Append whatever came before. Unlike the other writes, a repeat is stored twice."""
        return (await self._js.publish(subject, data)).seq

    async def last(self, subject: str) -> Entry | None:
        """Read from the leader: a follower may lack a write that was acknowledged."""
        return await self._get({"last_by_subj": subject})

    async def next(self, subject: str, after: int) -> Entry | None:
        return await self._get({"next_by_subj": subject, "seq": after + 1})

    async def those_stored(self, subjects: Sequence[str]) -> set[str]:
        """Which of many subjects have an entry, in a few requests. A follower may answer."""
        stored: set[str] = set()
        for start in range(0, len(subjects), _PAGE):
            unseen = set(subjects[start : start + _PAGE])
            # An answer may stop short, at its limit of bytes.
            while unseen and (found := (await self._direct({"multi_last": [*unseen]}))[0]):
                stored.update(entry.subject for entry in found)
                unseen -= stored
        return stored

    async def head(self) -> int:
        """Asked for the last of all entries, the server finds none if that one was removed."""
        last = await self.last(">")
        return last.seq if last else await self.last_seq()

    async def require(self, seq: int) -> None:
        """Fail unless the leader has got as far as `seq`. Ask before trusting what it lacks."""
        if await self.last_seq() < seq:
            raise StaleRead

    async def require_quorum(self) -> None:
        """Fail unless the leader can still write. Replicas must agree even to purge nothing."""
        await self._js.purge_stream(self._stream, subject=_NEVER_STORED)

    async def last_seq(self) -> int:
        """Of the last entry that was ever stored, even if that has since been removed."""
        return int((await self._about("STREAM.INFO"))["state"]["last_seq"])

    async def size(self) -> int:
        return int((await self._about("STREAM.INFO"))["state"]["bytes"])

    async def backlogs(self) -> dict[str, int]:
        """For each queue, how many messages wait or are in hand."""
        queues = (await self._about("CONSUMER.LIST"))["consumers"]
        return {queue["name"]: queue["num_pending"] + queue["num_ack_pending"] for queue in queues}

    async def read(
        self, subject: str, after: int = 0, until: int | None = None
    ) -> AsyncGenerator[Entry]:
        """Every entry past `after`, up to `until` or else to what is stored now.

        Asked for more than a pattern has left, the server searches the rest of the stream,
        which takes seconds in a large one. So no request asks for more than is known to be there.
        """
        if until is None or subject != ">":
            until = await self._end_of(subject, until)
        if after >= until:
            return
        at, left = await self._start_of(subject, after) if subject != ">" else (after, _PAGE)
        while at < until:
            batch, left = await self._batch(subject, at, min(left or 1, _PAGE, until - at))
            if not batch:
                # Either nothing is left, or a follower that lags has answered.
                await self.require(until)
                if not (entry := await self.next(subject, at)):
                    return
                batch = [entry]
            for entry in batch:
                if entry.seq > until:
                    return
                if entry.seq > after:
                    yield entry
            at = batch[-1].seq

    async def purge(self, subject: str, *, before: int | None = None) -> None:
        await self._js.purge_stream(self._stream, subject=subject, seq=before)

    async def erase(self, subject: str, *, before: int | None = None) -> None:
        """As `purge`, which leaves the bytes on the disk, but overwriting them.

        The server writes a whole block anew for each entry, which takes some 20 ms.
        """
        entries = self.read(subject, until=before - 1 if before else None)
        for seq in [entry.seq async for entry in entries]:
            await self.delete(seq)

    async def delete(self, seq: int, *, erase: bool = True) -> None:
        wanted = to_json({"seq": seq, "no_erase": not erase})
        error = (await self._call(f"$JS.API.STREAM.MSG.DELETE.{self._stream}", wanted)).get("error")
        if error and not any(words in error["description"] for words in _ALREADY_DELETED):
            APIError.from_error(error)

    async def shed_purged(self) -> None:
        """Have the server drop what was purged from the block that it is writing to.

        It rewrites a block once half of that is dead, but never the last. So this fills it up.
        """
        subject, pads = _PADDING[self._stream], range(_BLOCK_BYTES // _PAD_BYTES + 1)
        try:
            for seq in [(await self._js.publish(subject, bytes(_PAD_BYTES))).seq for _ in pads]:
                await self.delete(seq, erase=False)
        finally:
            await self._js.purge_stream(self._stream, subject=subject)

    async def _about(self, topic: str) -> Any:
        answer = await self._call(f"$JS.API.{topic}.{self._stream}")
        if error := answer.get("error"):
            APIError.from_error(error)
        return answer

    async def _get(self, query: dict[str, object]) -> Entry | None:
        answer = await self._call(f"$JS.API.STREAM.MSG.GET.{self._stream}", to_json(query))
        if error := answer.get("error"):
            # A missing stream is "not found" too, and must not read as an empty one.
            if error.get("err_code") == _NO_SUCH_MESSAGE:
                return None
            APIError.from_error(error)
        found = answer["message"]
        return Entry(found["seq"], found["subject"], a2b_base64(found.get("data", "")))

    async def _end_of(self, subject: str, until: int | None) -> int:
        if until:
            await self.require(until)
        if subject == ">":
            end = await self.head()
        else:
            end = last.seq if (last := await self.last(subject)) else 0
        return end if until is None else min(end, until)

    async def _start_of(self, subject: str, after: int) -> tuple[int, int]:
        """Where to read from, and how many entries are sure to follow.

        Only a batch from the stream's start is counted by the server's index and not by a search,
        so a short subject is read from there.
        """
        first, more = await self._batch(subject, 0, 1)
        total = len(first) + more
        return (after, 1) if after and total > _PAGE else (0, total)

    async def _batch(self, subject: str, after: int, size: int) -> tuple[list[Entry], int]:
        return await self._direct({"seq": after + 1, "next_by_subj": subject, "batch": size})

    async def _direct(self, query: dict[str, object]) -> tuple[list[Entry], int]:
        """One batched direct get, which nats-py does not offer, and how many more there are."""
        entries: list[Entry] = []
        left = 0
        ended = asyncio.Event()

        async def collect(message: Msg) -> None:
            nonlocal left
            headers = message.headers or {}
            previous = entries[-1].seq if entries else 0
            # Each names the one before it. A connection that breaks can lose some in the middle.
            if "Status" in headers or int(headers["Nats-Last-Sequence"]) != previous:
                ended.set()
            else:
                entries.append(Entry.copied_in(message))
                left = int(headers["Nats-Num-Pending"])

        wanted = query | {"max_bytes": _PAGE_BYTES}
        inbox = self._nats.new_inbox()
        subscription = await self._nats.subscribe(inbox, cb=collect)
        try:
            await self._nats.publish(
                f"$JS.API.DIRECT.GET.{self._stream}", to_json(wanted), reply=inbox
            )
            async with asyncio.timeout(TIMEOUT_S):
                await ended.wait()
        finally:
            if not self._nats.is_closed:
                await subscription.unsubscribe()
        return entries, left
