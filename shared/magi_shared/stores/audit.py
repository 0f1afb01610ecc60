"""The audit log on the bus.

What people do to cases is copied here from the case log, so no decision waits for it. Each entry
says how far that log had been read, and is appended only on top of the one that it names. So any
service may do the copying, at any time, and each deed is entered once.
"""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from pydantic import TypeAdapter, ValidationError

from magi_shared.bus import subjects
from magi_shared.bus.garbage import passed_over
from magi_shared.bus.log import Entry, Log
from magi_shared.contract.audit import AuditEntry, AuditFilters, AuditPage, Deed
from magi_shared.contract.events import EVENT
from magi_shared.domain.audit import deed_in
from magi_shared.domain.case_state import CASE_STATE

_SOURCES: dict[str, TypeAdapter[Any]] = {
    subjects.case("*", "opened"): EVENT,
    subjects.cue("*", ">"): EVENT,
    subjects.state("*", "outcome"): CASE_STATE,
    subjects.state("*", "deleted"): CASE_STATE,
}
_COPY_EVERY_S = 30
_LOG_ENTRIES_AT_ONCE = 50_000
_READ_AT_ONCE, _MOST_SEARCHED = 1000, 20_000
_NOTHING_YET = AuditEntry(action="", by="", log_seq=0, previous="")


class AuditLog:
    def __init__(self, audit: Log, cases: Log) -> None:
        self._audit, self._cases = audit, cases
        self._copied = 0
        """The case log has nothing left to copy up to here, which may be past the last deed."""
        self._copying = asyncio.Lock()

    async def add(self, deed: Deed) -> None:
        """For what leaves no trace in the case log. Call it first, so that no change is missed."""
        await self.catch_up()
        while not await self._append(deed, last := await self._last(), last.log_seq):
            pass

    async def catch_up(self, until: int | None = None) -> None:
        """Copy from the case log up to that sequence, or to its end."""
        until = until or await self._cases.head()
        async with self._copying:
            while self._copied < until:
                last: AuditEntry | None = await self._last()
                assert last
                after = max(last.log_seq, self._copied)
                end = min(after + _LOG_ENTRIES_AT_ONCE, until)
                for seq, deed in await self._deeds(after, end):
                    if not (last := await self._append(deed, last, seq)):
                        break
                else:
                    self._copied = max(after, end)

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(_COPY_EVERY_S)
            await self.catch_up()

    async def page(self, wanted: AuditFilters) -> AuditPage:
        if not wanted.before:
            await self.catch_up()
        total = await self._audit.last_seq()
        newest = min(total, (wanted.before or total + 1) - 1)
        oldest, found = max(newest - _MOST_SEARCHED, 0), []
        async for entry in self._backwards(newest, oldest):
            if wanted.admit(entry):
                found.append(entry)
            if len(found) == wanted.limit:
                oldest = entry.seq - 1
                break
        return AuditPage(entries=found, next_before=oldest + 1 if oldest else None, total=total)

    async def _backwards(self, newest: int, after: int) -> AsyncIterator[AuditEntry]:
        for end in range(newest, after, -_READ_AT_ONCE):
            some = self._audit.read(">", max(end - _READ_AT_ONCE, after), end)
            for entry in reversed([entry async for entry in some]):
                yield _read(entry)

    async def _deeds(self, after: int, until: int) -> list[tuple[int, Deed]]:
        deeds = [
            (entry.seq, deed)
            for subject, kind in _SOURCES.items()
            if after < until
            async for entry in self._cases.read(subject, after, until)
            if (deed := _deed_in(entry, kind))
        ]
        return sorted(deeds, key=lambda found: found[0])

    async def _last(self) -> AuditEntry:
        entry = await self._audit.last(subjects.AUDIT)
        return _read(entry) if entry else _NOTHING_YET

    async def _append(self, deed: Deed, last: AuditEntry, log_seq: int) -> AuditEntry | None:
        """None if another writer was first."""
        entry = AuditEntry(**dict(deed), log_seq=log_seq, previous=last.sha256)
        entry = entry.model_copy(update={"sha256": entry.digest()})
        data = entry.model_dump_json(exclude={"seq"}).encode()
        seq = await self._audit.append(subjects.AUDIT, data, after=last.seq)
        return entry.model_copy(update={"seq": seq}) if seq else None


def _read(entry: Entry) -> AuditEntry:
    return AuditEntry.model_validate_json(entry.data).model_copy(update={"seq": entry.seq})


def _deed_in(entry: Entry, kind: TypeAdapter[Any]) -> Deed | None:
    try:
        return deed_in(kind.validate_json(entry.data))
    except ValidationError:
        if not passed_over("audit", entry):
            raise
    return None
