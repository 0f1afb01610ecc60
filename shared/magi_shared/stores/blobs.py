"""A case's large things, such as files, each stored once under the hash of its content."""

import hashlib

from magi_shared.bus import subjects
from magi_shared.bus.faults import StaleRead, retry_forever
from magi_shared.bus.log import Log
from magi_shared.contract.base import Frozen

_PART_BYTES = 512 * 1024


class Blob(Frozen):
    sha256: str
    size: int


class Blobs:
    """They go when their case is deleted."""

    def __init__(self, work: Log) -> None:
        self._work = work

    async def put(self, case_id: str, data: bytes, *, again: bool = False) -> Blob:
        """`again` also writes the parts that are there, for when they are about to be erased."""
        blob = Blob(sha256=hashlib.sha256(data).hexdigest(), size=len(data))
        for start, subject in _parts(case_id, blob):
            await self._put(subject, data[start : start + _PART_BYTES], again)
        return blob

    async def get(self, case_id: str, blob: Blob) -> bytes:
        parts = []
        for _, subject in _parts(case_id, blob):
            if not (entry := await self._work.last(subject)):
                raise StaleRead
            parts.append(entry.data)
        return b"".join(parts)

    async def _put(self, subject: str, part: bytes, again: bool) -> None:
        if again:
            await retry_forever(lambda: self._work.add(subject, part))
        else:
            await retry_forever(lambda: self._work.append(subject, part))


def _parts(case_id: str, blob: Blob) -> list[tuple[int, str]]:
    starts = range(0, blob.size, _PART_BYTES)
    return [(start, subjects.work(case_id, f"blob.{blob.sha256}.{start}")) for start in starts]
