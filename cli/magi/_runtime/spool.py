"""Cases that were decided while another command had the data folder, waiting to join its log."""

from pathlib import Path

from magi_shared.bus import subjects
from magi_shared.stores import case_transfer
from magi_shared.stores.connection import Bus


async def leave(bus: Bus, data_dir: Path) -> None:
    """Save every closed case of a scratch store."""
    folder = data_dir / "spool"
    async for entry in bus.log.read(subjects.case("*", "closed")):
        case_id = subjects.case_id_in(entry.subject)
        if packed := await case_transfer.pack(bus, case_id):
            folder.mkdir(exist_ok=True)
            unfinished = folder / f"{case_id}.part"
            unfinished.write_bytes(packed)
            unfinished.replace(unfinished.with_suffix(".jsonl"))


async def collect(bus: Bus, data_dir: Path) -> None:
    for path in sorted((data_dir / "spool").glob("*.jsonl")):
        await case_transfer.unpack(bus, path.read_bytes())
        path.unlink()
