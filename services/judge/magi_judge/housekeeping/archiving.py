"""Moving cases to the archive once they have been closed for `archive_after_days`.

Nothing leaves JetStream before every reader can find it in the archive, and each step is safe to
repeat. So a judge may be killed at any point, and several may move the same cases at once.
"""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

import structlog

from magi_judge.housekeeping.archive_batch import Batch, next_batch, stored_before
from magi_shared import telemetry
from magi_shared.bus import subjects
from magi_shared.bus.archive import keys
from magi_shared.bus.archive.archive import Archive
from magi_shared.bus.archive.link import Link
from magi_shared.bus.archive.objects import each
from magi_shared.bus.archive.roll_call import roll_call
from magi_shared.bus.archive.storage import ArchiveFault
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.bus.log import Entry, Log
from magi_shared.bus.streams import WORK
from magi_shared.contract.base import now
from magi_shared.domain.case_state import Tombstone
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus

_LOOK_EVERY_S, _PAUSE_AFTER_FAULT_S = 5, 30
_SHORTEST_PAUSE_S, _LONGEST_PAUSE_S = 0.5, 3600
_MOST_WORK_BYTES = 32 << 20
_WITHOUT_TEXT = ("attached", "deadline", "decider", "held", "taken")


class Moved(NamedTuple):
    """An entry of the stream WORK that is in the archive."""

    seq: int
    has_text: bool

    @classmethod
    def of(cls, entry: Entry) -> "Moved":
        return cls(entry.seq, entry.subject.split(".")[3] not in _WITHOUT_TEXT)


class Archiving:
    def __init__(self, bus: Bus, link: Link) -> None:
        self._bus, self._link = bus, link
        self._log, self._work = Log(bus.rpc), Log(bus.rpc, WORK)
        self._clear_through = self._deletions_through = 0

    async def run(self) -> None:
        """Seldom, so that packs are full, and not in the few seconds that a command lives."""
        usual = min(max(self._link.after_s / 10, _SHORTEST_PAUSE_S), _LONGEST_PAUSE_S)
        next_sweep = 0.0
        while True:
            await asyncio.sleep(min(usual, _LOOK_EVERY_S) * random.uniform(0.8, 1))
            try:
                if time.monotonic() >= next_sweep:
                    await self.sweep()
                    next_sweep = time.monotonic() + usual
                await self.hurry()
                telemetry.ARCHIVE_FAILING.set(0)
            except Exception as fault:  # Whatever it is, the alert must show it.
                expected = isinstance(fault, BUS_FAULTS)
                log = structlog.get_logger()
                log.warning("cases cannot be archived", fault=str(fault), exc_info=not expected)
                telemetry.ARCHIVE_FAILING.set(1)
                await asyncio.sleep(min(usual, _PAUSE_AFTER_FAULT_S))

    async def sweep(self) -> int:
        """Move all that is due. Gives the number of cases."""
        await self._log.purge(subjects.reservation("*"))
        due_since = now() - timedelta(seconds=self._link.after_s)
        return await self._move_through(await stored_before(self._bus, due_since))

    async def hurry(self) -> None:
        """Have the server drop what is left in its files of moved cases that were deleted."""
        if not ((found := await self._link.mark()) and (end := found.mark.hurry_through)):
            return
        await self._move_through(end)
        await self._log.shed_purged()
        if (found := await self._link.mark()) and found.mark.hurry_through == end:
            done = found.mark.model_copy(update={"hurry_through": 0})
            await self._link.set_mark(done, after=found.seq)

    async def _move_through(self, due: int) -> int:
        moved = 0
        while True:
            if archive := await self._link.archive():
                await archive.index_the_rest()
            batch = await next_batch(self._bus, archive, self._clear_through, due)
            if batch.cases:
                await self.take_out(batch, await self.copy(batch))
                structlog.get_logger().info("cases archived", cases=len(batch.cases))
                telemetry.ARCHIVED.inc(len(batch.cases))
            await self._finish_deletions()
            self._clear_through = max(self._clear_through, batch.stays_from - 1)
            moved += len(batch.cases)
            if batch.is_last or not batch.cases:
                return moved

    async def copy(self, batch: Batch) -> list[Moved]:
        archive = await self._link.archive() or await self._begin()
        await self._bus.audit.catch_up(batch.until)
        await self._link.announce(batch.until)
        await archive.put(_by_key(entry for held in batch.cases.values() for entry in held))
        return await self._copy_work(archive, batch.cases)

    async def take_out(self, batch: Batch, work: list[Moved]) -> None:
        """Readers rely on this order. One purge serves for all before the first case that stays."""
        await asyncio.sleep(self._link.grace_s)
        end, clear = batch.until + 1, batch.stays_from
        later = {id: held for id, held in batch.cases.items() if held[-1].seq >= clear}
        await self._log.purge(subjects.reservation("*"))
        await self._log.purge(subjects.state("*", "claim"), before=clear)
        for case_id in later:
            await self._log.purge(subjects.state(case_id, "claim"), before=end)
        # Labels keep the server's files of WORK alive, and purged text in them could not be erased.
        for seq, has_text in work:
            await self._work.delete(seq, erase=has_text)
        for pattern in (subjects.turn("*", "*", "*"), subjects.RECORDS, subjects.CASE_EVENTS):
            await self._log.purge(pattern, before=clear)
        for case_id, held in later.items():
            turns = [entry.subject for entry in keys.matching(subjects.CONVERSATIONS, held)]
            for pattern in (*turns, subjects.state(case_id, "*"), subjects.case(case_id)):
                await self._log.purge(pattern, before=end)

    async def _begin(self) -> Archive:
        await self._require_all_aware()
        archive = await self._link.begin()
        await self._link.shut_out_the_unaware(archive.id)
        await self._require_all_aware()  # Another may have started just before.
        return archive

    async def _require_all_aware(self) -> None:
        if faults := await roll_call(self._bus.nats, self._link.objects):
            raise ArchiveFault(f"Not every service has the archive. {'. '.join(faults)}")

    async def _copy_work(self, archive: Archive, case_ids: Iterable[str]) -> list[Moved]:
        moved: list[Moved] = []
        size = 0
        unstored: list[Entry] = []
        lasts = await each(self._work.last, map(subjects.work, case_ids))
        for case_id in (subjects.case_id_in(entry.subject) for entry in lasts if entry):
            match await self._bus.cases.latest_state(case_id):
                case StoredState(_, Tombstone() as tombstone):
                    await self._bus.cases.purge(tombstone)
                    continue
            own = await self._movable(subjects.work(case_id))
            files = await self._attachments(case_id, own)
            # Only the case's own entries lead to its attachments: copied first, they go last.
            unstored += own + files
            moved += map(Moved.of, files + own)
            size += sum(len(entry.data) for entry in own + files)
            if size > _MOST_WORK_BYTES:
                await archive.put(_by_key(unstored))
                unstored, size = [], 0
        if unstored:
            await archive.put(_by_key(unstored))
        return moved

    async def _attachments(self, case_id: str, own: list[Entry]) -> list[Entry]:
        """A file goes with the last case in JetStream that holds it."""
        going: list[Entry] = []
        for held in keys.matching(subjects.work(case_id, "attached.*"), own):
            shelf = f"attachment={(id := held.data.decode())}"
            last = await self._work.last(subjects.work(shelf, "held.*"))
            is_last = not last or last.subject == subjects.work(shelf, f"held.{case_id}")
            found = await self._movable(subjects.work(shelf, ">" if is_last else f"held.{case_id}"))
            # An upload that waits for a case is also the timer that would throw the file away.
            waiting = await self._bus.attachments.waiting_upload(id)
            going += (entry for entry in found if entry.seq != waiting)
        return going

    async def _movable(self, pattern: str) -> list[Entry]:
        return [entry async for entry in self._work.read(pattern) if keys.key_of(entry.subject)]

    async def _finish_deletions(self) -> None:
        """A case that was deleted as it was being copied may have reached the archive since."""
        if not (archive := await self._link.archive()):
            return
        tombstones = self._log.read(subjects.state("*", "deleted"), self._deletions_through)
        found = {subjects.case_id_in(entry.subject): entry async for entry in tombstones}
        for case_id in await archive.those_held(found):
            if await archive.get(case_id) or await archive.get(f"work/{case_id}"):
                await self._bus.cases.purge(Tombstone.model_validate_json(found[case_id].data))
        self._deletions_through = max([self._deletions_through, *map(keys.seq_of, found.values())])


def _by_key(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    grouped = defaultdict(list)
    for entry in entries:
        if key := keys.key_of(entry.subject):
            grouped[key].append(entry)
    return grouped
