import asyncio

from magi_judge.housekeeping.archiving import Archiving
from magi_shared.bus import subjects
from magi_shared.bus.archive.packs import Pack
from tests.waiting import eventually


class Mover(Archiving):
    def __init__(self, magi):
        super().__init__(magi.bus, magi.bus.archive)

    @staticmethod
    def take_over(monkeypatch):
        monkeypatch.setattr(Archiving, "run", lambda _: asyncio.Event().wait())


async def in_jetstream(magi, case_id):
    whole = magi.bus.log.live.read(">")
    return [entry async for entry in whole if f".{case_id}." in f"{entry.subject}."]


async def move(magi, *case_ids):
    """A case is due only once every queue has handled its close."""

    async def moved():
        await Mover(magi).sweep()
        return not any([await in_jetstream(magi, case_id) for case_id in case_ids])

    await eventually(moved)


async def whole_log(magi):
    entries = [entry async for entry in magi.bus.log.read(">")]
    return [entry for entry in entries if entry.subject.startswith(("magi.case", "magi.record"))]


async def tombstones_swept(magi):
    """In place of the ten minutes until the judge's second sweep."""
    await magi.bus.js.reset_consumer("CASES", "judge-tombstones", await magi.bus.log.last_seq() + 1)
    assert await magi.bus.log.live.last(subjects.state("*", "deleted"))


def text_in(folder):
    """All that any file there holds, decompressed."""
    packs = [Pack.decoded(path.read_bytes()) for path in folder.glob("packs/*/*")]
    held = b"".join(entry.data for pack in packs for key in pack for entry in pack.entries(key))
    return held + b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
