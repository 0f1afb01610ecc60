"""Precedents on the bus.

A case's precedent is its label, read with its request, so it is deleted with the case. An imported
one is stored whole.
"""

from contextlib import aclosing
from typing import Annotated

from pydantic import Field, TypeAdapter

from magi_shared.bus import subjects
from magi_shared.bus.log import Entry, Log
from magi_shared.contract.errors import Refusal
from magi_shared.contract.precedents import FORMAT, Dropped, Precedent
from magi_shared.domain.case_state import Tombstone
from magi_shared.domain.precedents import precedent_from
from magi_shared.stores.cases import Cases
from magi_shared.stores.trust import label_of, read_label

_STORED: TypeAdapter[Precedent | Dropped] = TypeAdapter(
    Annotated[Precedent | Dropped, Field(discriminator="kind")]
)


def _precedent_of(id: str) -> str:
    return subjects.work(id, "precedent")


class PrecedentStore:
    def __init__(self, work: Log, cases: Cases) -> None:
        self._log, self._cases = work, cases

    async def get(self, id: str) -> Precedent | None:
        entries = [await self._log.last(subject(id)) for subject in (label_of, _precedent_of)]
        latest = max(filter(None, entries), key=lambda entry: entry.seq, default=None)
        found = await self.read(latest) if latest else None
        return found if isinstance(found, Precedent) else None

    async def put(self, precedent: Precedent) -> bool:
        """False if it is there already. To store it again would count against a policy."""
        subject, data = _precedent_of(precedent.id), precedent.model_dump_json().encode()
        if await self._log.append(subject, data):
            return True
        earlier = await self.get(precedent.id)
        if earlier and (earlier.reason, earlier.group) == (precedent.reason, precedent.group):
            return False
        await self._replace(subject, data)
        return True

    async def drop(self, id: str) -> None:
        """A case's label stays. If it is given again, it is a precedent again."""
        await self._replace(_precedent_of(id), Dropped(id=id).model_dump_json().encode())

    async def changes(self, after: int, until: int, most: int) -> list[Entry]:
        """The next few, oldest first."""
        entries = []
        for pattern in (label_of("*"), _precedent_of("*")):
            if await self._log.next(pattern, after):
                entries += await self._first(pattern, after, until, most)
        return sorted(entries, key=lambda entry: entry.seq)[:most]

    async def read(self, entry: Entry) -> Precedent | Dropped:
        id = subjects.case_id_in(entry.subject)
        if entry.subject == label_of(id):
            opened, stored = await self._cases.opened(id), await self._cases.latest_state(id)
            if not (opened and opened.request and stored) or isinstance(stored.state, Tombstone):
                return Dropped(id=id)
            return precedent_from(read_label(entry.data), opened.request)
        if (found := _STORED.validate_json(entry.data)).format > FORMAT:
            raise Refusal("unavailable", "A precedent was stored by a later release. Upgrade MAGI")
        return found

    async def _first(self, pattern: str, after: int, until: int, most: int) -> list[Entry]:
        found = []
        async with aclosing(self._log.read(pattern, after, until)) as entries:
            async for entry in entries:
                found.append(entry)
                if len(found) == most:
                    break
        return found

    async def _replace(self, subject: str, data: bytes) -> None:
        await self._log.erase(subject, before=await self._log.add(subject, data))
