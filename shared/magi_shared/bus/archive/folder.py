"""An archive's objects as files."""

import hashlib
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from magi_shared.bus.archive.storage import ArchiveFault, Stored

_LOCK_WAIT_S = 10


class Folder:
    def __init__(self, root: Path) -> None:
        self.where, self._root = str(root), root
        self._writing = threading.Lock()

    def get(self, name: str, known: Stored | None = None) -> Stored | None:
        with self._explained():
            try:
                data = (self._root / name).read_bytes()
            except FileNotFoundError:
                return None
        if known and known.data == data:
            return known
        return Stored(data, hashlib.sha256(data).hexdigest())

    def put(self, name: str, data: bytes, over: Stored | None = None) -> bool:
        # One name for all, so that the next write erases whatever a killed one has left.
        path, unfinished = self._root / name, self._root / ".unfinished"
        with self._explained(), self._writing:
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._root / ".lock", timeout=_LOCK_WAIT_S):
                if self.get(name, over) != over:
                    return False
                self._make(path.parent)
                with unfinished.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                unfinished.replace(path)
                _sync(path.parent)
        return True

    def delete(self, name: str) -> None:
        with self._explained():
            (self._root / name).unlink(missing_ok=True)

    def keeps_old_versions(self) -> bool:
        return False

    def _make(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make(folder.parent)
            folder.mkdir()
            _sync(folder.parent)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as fault:
            cause = fault.strerror or fault
            raise ArchiveFault(f"The archive in {self.where} cannot be used: {cause}") from None


def _sync(folder: Path) -> None:
    """A new name outlasts a power cut only once its folder is on disk."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
