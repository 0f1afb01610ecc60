"""A pack: the entries of some cases, compressed together. Pure.

It is one Zstandard frame. Its first line is JSON, with the format and the length under each key.
Each entry follows as a line `seq subject length`, its data and a newline.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Self

from pydantic_core import from_json, to_json

from magi_shared.bus.archive.storage import ArchiveFault
from magi_shared.bus.log import Entry

FORMAT = 1

_FULL_BYTES = 1 << 20
"""Before compression. To read or to delete one case costs this much work."""


def require_readable(format: int) -> None:
    if format > FORMAT:
        raise ArchiveFault("The archive was written by a later release. Upgrade MAGI")


class Pack:
    def __init__(self, bodies: dict[str, bytes] | None = None) -> None:
        self._bodies = bodies or {}

    @classmethod
    def decoded(cls, data: bytes) -> Self:
        """Raises ValueError if it is damaged."""
        import zstandard

        try:
            text = zstandard.decompress(data)
        except zstandard.ZstdError as fault:
            raise ValueError(fault) from None
        at = text.index(b"\n") + 1
        head = from_json(text[:at])
        require_readable(head["format"])
        return cls({key: text[at : (at := at + size)] for key, size in head["keys"].items()})

    def encoded(self) -> bytes:
        import zstandard

        head = {"format": FORMAT, "keys": {key: len(body) for key, body in self._bodies.items()}}
        text = b"".join([to_json(head), b"\n", *self._bodies.values()])
        return zstandard.ZstdCompressor(level=6, write_checksum=True).compress(text)

    def __iter__(self) -> Iterator[str]:
        return iter(self._bodies)

    def entries(self, key: str) -> list[Entry]:
        body, at, entries = self._bodies[key], 0, []
        while at < len(body):
            start = body.index(b"\n", at) + 1
            seq, subject, size = body[at:start].split()
            at = start + int(size) + 1
            entries.append(Entry(int(seq), subject.decode(), body[start : at - 1]))
        return entries

    def replacing(self, changes: Mapping[str, Iterable[Entry]]) -> "Pack":
        return Pack(self._bodies | {key: _body(entries) for key, entries in changes.items()})


def packed(by_key: Mapping[str, Iterable[Entry]]) -> Iterator[Pack]:
    """Anything large gets a pack to itself."""
    bodies: dict[str, bytes] = {}
    size = 0
    for key, entries in by_key.items():
        body = _body(entries)
        if bodies and size + len(body) > _FULL_BYTES:
            yield Pack(bodies)
            bodies, size = {}, 0
        bodies[key] = body
        size += len(body)
    if bodies:
        yield Pack(bodies)


def _body(entries: Iterable[Entry]) -> bytes:
    return b"".join(
        b"%d %b %d\n%b\n" % (entry.seq, entry.subject.encode(), len(entry.data), entry.data)
        for entry in entries
    )
