"""The backup file: a ZIP of each stream's snapshot, the archive's packs, and a manifest."""

import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from pydantic import Field
from pydantic_core import from_json

from magi_shared.bus import streams
from magi_shared.contract.base import Frozen, now
from magi_shared.contract.errors import Refusal, quote
from magi_shared.domain.case_state import Tombstone

FORMAT = 1

_MANIFEST = "magi-backup.json"
_LARGEST_MANIFEST = 64 << 20
_DAMAGE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError, zlib.error)


class Position(Frozen):
    """Where a queue stood. Everything before `next_seq` was done."""

    config: dict[str, Any]
    next_seq: int


class SavedStream(Frozen):
    name: str
    config: dict[str, Any]
    state: dict[str, Any]
    queues: list[Position]


class Manifest(Frozen):
    format: int = FORMAT
    log_format: int = streams.FORMAT
    taken: datetime = Field(default_factory=now)
    nats_version: tuple[int, int]
    streams: list[SavedStream]
    deleted_meanwhile: list[Tombstone]
    """Cases that were deleted during the backup, of which it may hold only a part."""
    packs: int = 0
    """Of archived cases."""

    @property
    def last_seq(self) -> int:
        return int(next(s for s in self.streams if s.name == streams.CASES).state["last_seq"])


class BackupFile:
    def __init__(self, zipped: ZipFile) -> None:
        self._zipped = zipped

    def new_snapshot(self, stream: str) -> IO[bytes]:
        return self._zipped.open(f"{stream}.snapshot", "w", force_zip64=True)

    def snapshot(self, stream: str) -> IO[bytes]:
        return self._zipped.open(f"{stream}.snapshot")

    def add_pack(self, number: int, data: bytes) -> None:
        self._zipped.writestr(f"packs/{number}.zst", data)

    def pack(self, number: int) -> bytes:
        return self._zipped.read(f"packs/{number}.zst")

    def finish(self, manifest: Manifest) -> None:
        self._zipped.writestr(_MANIFEST, manifest.model_dump_json())


@contextmanager
def writing(path: Path) -> Iterator[BackupFile]:
    """`path` keeps what it had until the new file is whole and on disk. Its mode is 600."""
    path = path.resolve()
    if not path.parent.is_dir():
        raise Refusal("invalid_request", f"There is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise Refusal("invalid_request", f"{path} is not a file. Name the file to write")
    descriptor, unfinished = tempfile.mkstemp(".part", f".{path.name[:100]}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            with ZipFile(file, "w") as zipped:
                yield BackupFile(zipped)
            file.flush()
            os.fsync(descriptor)
        Path(unfinished).replace(path)
    finally:
        Path(unfinished).unlink(missing_ok=True)


@contextmanager
def reading(path: Path) -> Iterator[tuple[BackupFile, Manifest]]:
    """Every byte is checked first, so that a bad file is refused before anything changes."""
    with path.open("rb") as file:
        try:
            zipped = ZipFile(file)
            backup, manifest = BackupFile(zipped), _manifest(zipped)
            for stream in manifest.streams:
                with backup.snapshot(stream.name) as snapshot:
                    while snapshot.read(1 << 20):  # The checksum is compared at the end.
                        pass
            for number in range(1, manifest.packs + 1):
                backup.pack(number)
        except _DAMAGE:
            message = f"{path} is damaged, cut short, or not a file that `magi backup` wrote"
            raise Refusal("invalid_request", message) from None
        yield backup, manifest


def _manifest(zipped: ZipFile) -> Manifest:
    with zipped.open(_MANIFEST) as file:
        fields = from_json(file.read(_LARGEST_MANIFEST))
    if fields["format"] > FORMAT or fields["log_format"] > streams.latest_format(streams.CASES):
        raise Refusal("invalid_request", "This backup was made by a later release. Upgrade MAGI")
    manifest = Manifest.model_validate(fields)
    names = {stream.name for stream in manifest.streams}
    if unknown := names - set(streams.stream_names()):
        message = f"This backup has a stream {quote(min(unknown))} from a later release"
        raise Refusal("invalid_request", f"{message}. Upgrade MAGI")
    if streams.CASES not in names:
        raise KeyError(streams.CASES)
    return manifest
