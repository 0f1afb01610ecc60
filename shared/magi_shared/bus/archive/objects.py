"""An archive's storage for use from the event loop, and the head, which says whose it is."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from magi_shared.bus.archive import packs
from magi_shared.bus.archive.folder import Folder
from magi_shared.bus.archive.storage import ArchiveFault, Storage, Stored
from magi_shared.contract.base import Frozen
from magi_shared.settings import Settings

T = TypeVar("T")
R = TypeVar("R")

_HEAD = "magi-archive.json"
_AT_ONCE = 8


class Head(Frozen):
    format: int = packs.FORMAT
    id: str
    """The log has it too. Sequences mean nothing in another log."""
    indexed: int = 0
    """The packs up to this number are in the index."""
    index: frozenset[str] = frozenset()
    """Its parts so far, so that one that is lost does not pass for an empty one."""


def storage_at(url: str, settings: Settings) -> Storage:
    if url.startswith("s3://"):
        from magi_shared.bus.archive.s3 import S3  # boto3 is slow to import.

        return S3(url, settings, 2 * _AT_ONCE)
    return Folder(Path(url))


class Objects:
    def __init__(self, storage: Storage) -> None:
        self.where, self._storage = storage.where, storage
        # Threads of its own, so that storage that hangs holds up nothing else.
        self._threads = ThreadPoolExecutor(2 * _AT_ONCE, "archive")

    async def get(self, name: str, known: Stored | None = None) -> Stored | None:
        return await self.in_thread(lambda: self._storage.get(name, known))

    async def put(self, name: str, data: bytes, over: Stored | None = None) -> bool:
        return await self.in_thread(lambda: self._storage.put(name, data, over))

    async def delete(self, name: str) -> None:
        await self.in_thread(lambda: self._storage.delete(name))

    async def keeps_old_versions(self) -> bool:
        return await self.in_thread(self._storage.keeps_old_versions)

    async def in_thread(self, call: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, call)

    async def head(self, id: str) -> Head:
        return self._head_in(await self.get(_HEAD), id)

    async def whose(self) -> str | None:
        """The id of the archive that is here, if one is."""
        stored = await self.get(_HEAD)
        return self._parsed(stored).id if stored else None

    async def begin(self, id: str) -> None:
        """Take the place for this log, unless another has it. Safe to repeat."""
        if not await self.get(_HEAD):
            await self.put(_HEAD, Head(id=id).model_dump_json().encode())
        await self.head(id)

    async def advance(self, id: str, indexed: int, parts: Iterable[str]) -> None:
        while True:
            head = self._head_in(stored := await self.get(_HEAD), id)
            later = Head(id=id, indexed=max(head.indexed, indexed), index=head.index.union(parts))
            if later == head or await self.put(_HEAD, later.model_dump_json().encode(), stored):
                return

    def damaged(self, name: str) -> ArchiveFault:
        return ArchiveFault(f"The archive in {self.where} is damaged: {name} is missing or broken")

    def _head_in(self, stored: Stored | None, id: str) -> Head:
        if not stored:
            raise ArchiveFault(
                f"There is no archive in {self.where}, though cases have been moved to one. "
                "Check MAGI_ARCHIVE_URL, and that every replica has the same storage"
            )
        head = self._parsed(stored)
        if head.id != id:
            raise ArchiveFault(
                f"The archive in {self.where} belongs to another case log. Check MAGI_ARCHIVE_URL"
            )
        return head

    def _parsed(self, stored: Stored) -> Head:
        try:
            head = Head.model_validate_json(stored.data)
        except ValidationError:
            raise self.damaged(_HEAD) from None
        packs.require_readable(head.format)
        return head


async def each(step: Callable[[T], Awaitable[R]], items: Iterable[T]) -> list[R]:
    """A few at a time, which leaves threads for readers."""
    waiting, results = list(items), []
    for start in range(0, len(waiting), _AT_ONCE):
        results += await asyncio.gather(*map(step, waiting[start : start + _AT_ONCE]))
    return results
