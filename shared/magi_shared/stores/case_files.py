"""The files of a task, or of one seat that votes, with every version that they have had."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Literal, TypeVar

from cachetools import LRUCache

from magi_shared.bus import subjects
from magi_shared.bus.faults import StaleRead, retry_forever
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.files import FILE_TOO_LARGE, MAX_FILE_BYTES, File
from magi_shared.contract.request import new_id
from magi_shared.stores.blobs import Blob
from magi_shared.stores.connection import Bus

T = TypeVar("T")

_AT_ONCE = 16


class Version(File):
    format: Literal[1] = 1
    blob: Blob
    since: int
    """The content is the blobs from that version to this, so an append stores only what it adds."""
    token: str


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """As many as to fetch side by side."""
    return (items[start : start + _AT_ONCE] for start in range(0, len(items), _AT_ONCE))


class CaseFiles:
    """Paths must be clean. A write happens once for its `token`, however often it is made."""

    def __init__(self, bus: Bus, case_id: str, seat: str | None = None) -> None:
        """With "*" for a seat, `latest` gives all of the case's files."""
        self._bus, self._case_id, self._seat = bus, case_id, seat
        self._root = subjects.work(case_id, f"file.{seat or '~'}")
        self._by_user = f"{case_id}="
        """How a user's tokens begin. It names the case, since a snapshot's copies keep theirs."""
        self._index: dict[tuple[str | None, str], Version] = {}
        self._indexed, self._indexing = 0, asyncio.Lock()
        self._read: LRUCache[tuple[str, int], tuple[int, bytes]] = LRUCache(
            MAX_FILE_BYTES, getsizeof=lambda read: len(read[1])
        )
        """For a path and a `since`: how far its appends were last read, and what they made."""

    async def latest(self) -> list[Version]:
        """The latest version of each file, the last written first."""

        async def catch_up() -> None:
            async for entry in self._bus.work.read(f"{self._root}.>", self._indexed):
                version = Version.model_validate_json(entry.data)
                self._index.pop((version.seat, version.path), None)
                self._index[version.seat, version.path] = version
                self._indexed = entry.seq

        async with self._indexing:
            await retry_forever(catch_up)
        return list(reversed(self._index.values()))

    async def supplied(self) -> list[Version]:
        """Of each file that a user put in, the last version that they did."""

        async def versions() -> list[Version]:
            entries = self._bus.work.read(f"{self._root}.>")
            return [Version.model_validate_json(entry.data) async for entry in entries]

        every = await retry_forever(versions)
        return list({v.path: v for v in every if v.token.startswith(self._by_user)}.values())

    async def supply(self, path: str, data: bytes) -> Version:
        return await self.write(path, data, self._by_user + new_id())

    async def find(self, path: str, version: int | None = None) -> Version:
        _, found = await self._last(path, version or "*")
        if not found:
            what = f"version {version} of" if version else "file"
            raise Refusal("not_found", f"There is no {what} {quote(path, 200)}")
        return found

    async def written(self, path: str, token: str) -> Version | None:
        return (await self._last(path, token=token))[1]

    async def content(self, version: Version) -> bytes:
        if version.since == version.version:
            return await self._blob(version.blob)
        key, nothing = (version.path, version.since), (version.since - 1, b"")
        known = self._read.get(key, nothing)
        reached, start = known if known[0] <= version.version else nothing

        async def whole() -> bytes:
            seq, _ = await self._last(version.path, max(reached, version.since))
            entries = self._bus.work.read(self._subject(version.path), max(seq - 1, 0))
            chain = [Version.model_validate_json(entry.data) async for entry in entries]
            parts = [start]
            for batch in batches([v.blob for v in chain if reached < v.version <= version.version]):
                parts += await asyncio.gather(*map(self._blob, batch))
            if sum(map(len, parts)) != version.size:
                raise StaleRead
            return b"".join(parts)

        data = await retry_forever(whole)
        self._read[key] = version.version, data
        return data

    async def write(self, path: str, data: bytes, token: str, *, append: bool = False) -> Version:
        async def given(_: Version | None) -> bytes:
            return data

        return await self._commit(path, given, token, append)

    async def change(self, path: str, edit: Callable[[bytes], bytes], token: str) -> Version:
        async def edited(last: Version | None) -> bytes:
            return edit(await self.content(last or await self.find(path)))

        return await self._commit(path, edited, token, append=False)

    async def settled(self, token: str, make: Callable[[], bytes]) -> bytes:
        """What `make` gave the first time that it was asked under this token."""
        subject = subjects.work(self._case_id, f"settled.{token}")
        if entry := await retry_forever(lambda: self._bus.work.last(subject)):
            return await self._blob(Blob.model_validate_json(entry.data))
        _check_size(len(data := make()))
        blob = await self._bus.blobs.put(self._case_id, data)
        await self._bus.work.append_retrying(subject, blob.model_dump_json().encode())
        return data

    async def copy(self, source: "CaseFiles", until: int | None) -> None:
        """Its versions up to a sequence, but not over files that were written here."""

        async def histories() -> list[list[Version]]:
            by_path = defaultdict(list)
            async for entry in self._bus.work.read(f"{source._root}.>", until=until):
                version = Version.model_validate_json(entry.data)
                by_path[version.path].append(version)
            return list(by_path.values())

        for batch in batches(await retry_forever(histories)):
            await asyncio.gather(*(self._copy(source, history) for history in batch))

    async def _copy(self, source: "CaseFiles", history: list[Version]) -> None:
        _, own = await self._last(history[0].path)
        if own and own not in history:
            return
        for version in history[own.version if own else 0 :]:
            data = await source._blob(version.blob)
            appended = version.since < version.version
            await self.write(version.path, data, version.token, append=appended)

    async def _blob(self, blob: Blob) -> bytes:
        return await retry_forever(lambda: self._bus.blobs.get(self._case_id, blob))

    async def _commit(
        self,
        path: str,
        make: Callable[[Version | None], Awaitable[bytes]],
        token: str,
        append: bool,
    ) -> Version:
        if path == "/":
            raise Refusal("invalid_request", "Name a file, and not the root folder")
        while True:
            seq, last = await self._last(path)
            if last and (done := await self.written(path, token)):
                return done
            data, number = await make(last), last.version + 1 if last else 1
            before = last if append else None
            _check_size(size := len(data) + (before.size if before else 0))
            blob = await self._bus.blobs.put(self._case_id, data)
            if last and (last.blob, last.size) == (blob, size):
                return last
            version = Version(
                path=path,
                size=size,
                version=number,
                seat=self._seat,
                blob=blob,
                since=before.since if before else number,
                token=token,
            )
            subject, entry = self._subject(path, number, token), version.model_dump_json().encode()
            if await self._bus.work.append_retrying(subject, entry, seq, self._subject(path)):
                return version

    async def _last(
        self, path: str, version: int | str = "*", token: str = "*"
    ) -> tuple[int, Version | None]:
        entry = await retry_forever(
            lambda: self._bus.work.last(self._subject(path, version, token))
        )
        return (entry.seq, Version.model_validate_json(entry.data)) if entry else (0, None)

    def _subject(self, path: str, version: int | str = "*", token: str = "*") -> str:
        return f"{self._root}.{hashlib.sha256(path.encode()).hexdigest()[:32]}.{version}.{token}"


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Refusal("too_large", FILE_TOO_LARGE)
