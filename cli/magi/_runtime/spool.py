"""Cases that were decided while another command had the data folder, waiting to join its log."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from magi_shared.bus import subjects
from magi_shared.bus.archive.storage import ArchiveFault
from magi_shared.contract.errors import Refusal
from magi_shared.stores import case_transfer
from magi_shared.stores.connection import Bus

_ABANDONED_S = 60


async def leave(bus: Bus, data_dir: Path) -> None:
    """Save every closed case of a scratch store."""
    folder = data_dir / "spool"
    async for entry in bus.log.read(subjects.case("*", "closed")):
        case_id = subjects.case_id_in(entry.subject)
        if packed := await case_transfer.pack(bus, case_id):
            folder.mkdir(exist_ok=True)
            unfinished = folder / f"{case_id}.part"
            with unfinished.open("wb") as file:
                file.write(packed)
                file.flush()
                os.fsync(file.fileno())  # Else a power cut may leave an empty file by the new name.
            unfinished.replace(unfinished.with_suffix(".jsonl"))


async def collect(bus: Bus, data_dir: Path) -> None:
    """A file that cannot be taken is reported, and keeps no command from its work."""
    folder = data_dir / "spool"
    for path in sorted(folder.glob("*.jsonl")):
        try:
            await case_transfer.unpack(bus, path.read_bytes())
            path.unlink()
        except case_transfer.Damaged:
            kept = path.replace(path.with_suffix(".damaged"))
            print(f"magi: A saved case is damaged, and is set aside as {kept}", file=sys.stderr)
        except (Refusal, ArchiveFault, PermissionError, IsADirectoryError) as why:
            print(f"magi: {path} is left out of the history: {why}", file=sys.stderr)
    for path in folder.glob("*.part"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _ABANDONED_S:
                path.unlink()
