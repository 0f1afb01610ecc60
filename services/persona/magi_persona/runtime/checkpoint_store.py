"""A thread's checkpoints: a `base` that holds it whole, then what each step added."""

import asyncio
import secrets

from magi_persona.runtime.interruptions import Fenced
from magi_persona.runtime.thread import Thread
from magi_shared.bus import subjects
from magi_shared.bus.faults import retry_forever
from magi_shared.bus.log import Entry
from magi_shared.contract.base import Frozen
from magi_shared.stores.blobs import Blob
from magi_shared.stores.connection import Bus

MAIN = "main"

_INLINE_BYTES = 512 * 1024


class _Stored(Frozen):
    writer: str
    """Tells our own write from a rival's, should its acknowledgement be lost."""
    thread: Thread | None = None
    blob: Blob | None = None


class CheckpointStore:
    def __init__(self, bus: Bus, case_id: str, seat: str, round: int, name: str = MAIN) -> None:
        self._bus, self._case_id = bus, case_id
        self._subject = subjects.work(case_id, f"thread.{seat}.{round}.{name}")
        self._writer, self._lock = secrets.token_hex(4), asyncio.Lock()
        self._last = 0
        self._saved = Thread()

    async def load(self) -> Thread | None:
        thread, self._last = await retry_forever(self._latest)
        if thread:
            self._saved = thread.as_it_is()
        return thread

    async def as_of(self, step: int | None) -> tuple[Thread | None, int]:
        """The thread at the end of a step, or of its last, and the sequence where that is."""
        return await retry_forever(
            lambda: self._latest() if step is None else self._replay(0, step)
        )

    async def save(self, thread: Thread) -> None:
        async with self._lock:
            thread = thread.as_it_is()
            more = thread.beyond(self._saved)
            data = _Stored(writer=self._writer, thread=more or thread).model_dump_json().encode()
            if len(data) > _INLINE_BYTES:
                blob = await self._bus.blobs.put(self._case_id, data)
                data = _Stored(writer=self._writer, blob=blob).model_dump_json().encode()
            subject = f"{self._subject}.{'more' if more else 'base'}"
            chain = f"{self._subject}.*"
            if not (seq := await self._bus.work.append_retrying(subject, data, self._last, chain)):
                raise Fenced
            self._last, self._saved = seq, thread

    async def _latest(self) -> tuple[Thread | None, int]:
        base = await self._bus.work.last(f"{self._subject}.base")
        return await self._replay(base.seq - 1, None) if base else (None, 0)

    async def _replay(self, after: int, step: int | None) -> tuple[Thread | None, int]:
        thread, last = None, 0
        async for entry in self._bus.work.read(f"{self._subject}.*", after):
            saved = await self._thread_in(entry)
            if step is not None and saved.step > step:
                break
            thread = thread.extend(saved) if thread and entry.subject.endswith("more") else saved
            last = entry.seq
        return thread, last

    async def _thread_in(self, entry: Entry) -> Thread:
        stored = _Stored.model_validate_json(entry.data)
        if stored.blob:
            whole = await self._bus.blobs.get(self._case_id, stored.blob)
            stored = _Stored.model_validate_json(whole)
        assert stored.thread
        return stored.thread
