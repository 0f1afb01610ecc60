"""A small file system of its own, which can be filled without harm to the machine."""

import errno
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


class CannotMount(Exception):
    """It takes Linux, and the right to mount."""


@dataclass(frozen=True)
class SmallDisk:
    path: Path

    @property
    def _filler(self) -> Path:
        return self.path / "filler"

    def fill(self, leave_bytes: int = 0) -> None:
        """Take all the room, as another program on the same disk might."""
        assert os.path.ismount(self.path), "This would fill the machine's own disk"
        with self._filler.open("ab", buffering=0) as filler:
            while (room := shutil.disk_usage(self.path).free - leave_bytes) > 0:
                try:
                    filler.write(bytes(min(room, 1 << 20)))
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise

    def free(self) -> None:
        self._filler.unlink(missing_ok=True)


@contextmanager
def small_disk(folder: Path, mib: int = 64) -> Iterator[SmallDisk]:
    """A tmpfs at `folder`, which is made if need be. What it holds ends with the block."""
    folder.mkdir(parents=True, exist_ok=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={mib}m", "tmpfs", str(folder)]
    try:
        subprocess.run(mount, check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        said = getattr(error, "stderr", None) or str(error)
        raise CannotMount(f"A tmpfs cannot be mounted here: {said.strip()}") from None
    try:
        yield SmallDisk(folder)
    finally:
        subprocess.run(["umount", "--lazy", str(folder)], check=True)
