"""Which packs hold a key. It has 256 parts, of lines `key pack`, and is only ever added to."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from zlib import crc32

from magi_shared.bus.archive.objects import Objects, each
from magi_shared.bus.archive.storage import Stored


class Index:
    def __init__(self, objects: Objects, id: str) -> None:
        self._objects, self._id = objects, id

    async def find(self, keys: Iterable[str]) -> dict[str, list[int]]:
        """It leaves out the keys that no pack holds."""
        wanted, found = defaultdict(list), {}
        for key in keys:
            wanted[_part_of(key)].append(key)

        async def look_in(part: str) -> None:
            _, lines = await self._read(part)
            found.update({key: held for key in wanted[part] if (held := _packs_of(key, lines))})

        await each(look_in, wanted)
        return found

    async def add(self, places: Iterable[tuple[str, int]], indexed: int) -> None:
        """`indexed` is the last pack that is now in it whole."""
        wanted = defaultdict(list)
        for key, pack in places:
            wanted[_part_of(key)].append(f"{key} {pack}\n".encode())

        async def add_to(part: str) -> None:
            while True:
                stored, lines = await self._read(part)
                there = set(lines.splitlines(keepends=True))
                if not (new := [line for line in wanted[part] if line not in there]):
                    return
                lines += b"".join(new)
                if await self._objects.put(f"index/{part}", self._seal(lines) + lines, stored):
                    return

        await each(add_to, wanted)
        await self._objects.advance(self._id, indexed, wanted)

    async def _read(self, part: str) -> tuple[Stored | None, bytes]:
        name = f"index/{part}"
        if not (stored := await self._objects.get(name)):
            if part not in (await self._objects.head(self._id)).index:
                return None, b"\n"
            stored = await self._objects.get(name)  # It may have been made just now.
        if stored:
            lines = stored.data[stored.data.find(b"\n") :]
            if stored.data.startswith(self._seal(lines)):
                return stored, lines
        await self._objects.head(self._id)
        raise self._objects.damaged(name)

    def _seal(self, lines: bytes) -> bytes:
        """The first line. A key may be taken for absent only in a whole part of this archive."""
        return f"{self._id} {crc32(lines):08x}".encode()


def _part_of(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:2]


def _packs_of(key: str, lines: bytes) -> list[int]:
    return [int(rest.partition(b"\n")[0]) for rest in lines.split(f"\n{key} ".encode())[1:]]
