"""Items in the log. Each version is written only on top of the one before."""

import secrets
from collections.abc import AsyncIterator, Callable
from typing import Any, NamedTuple, TypeVar

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.items import (
    KINDS,
    STORED,
    Input,
    Item,
    Kind,
    Removed,
    kind_of,
    references,
)
from magi_shared.contract.request import is_id

T = TypeVar("T", bound=Item)

_MAX_BYTES = 700 * 1024


class StoredItem(NamedTuple):
    seq: int
    item: Item | Removed


class Items:
    def __init__(self, log: Log) -> None:
        self._log = log

    async def latest(self, kind: Kind, id: str) -> StoredItem | None:
        id = id if kind == "input" else id.upper()
        entry = await self._log.last(subjects.item(id, kind, "*")) if is_id(id) else None
        return StoredItem(entry.seq, STORED.validate_json(entry.data)) if entry else None

    async def owned(self, owner: str, id: str, kind: Kind | None = None) -> Item:
        """Another owner's item is not found."""
        wanted = kind or kind_of(id)
        match await self.latest(wanted, id) if wanted else None:
            case StoredItem(_, Item() as item) if item.owner == owner:
                return item
        raise not_found(kind or "record", id)

    async def version_after(self, item: Item, status: str) -> Item | None:
        """The one with which it last left that status."""
        left = await self._log.last(subjects.item(item.id, item.kind, status))
        entry = left and await self._log.next(subjects.item(item.id, item.kind, "*"), left.seq)
        version = STORED.validate_json(entry.data) if entry else None
        return version if isinstance(version, Item) else None

    async def versions(self, item: T) -> list[T]:
        """Oldest first."""
        found = self._read(subjects.item(item.id, item.kind, "*"))
        return [each async for each in found if isinstance(each, type(item))]

    async def written_since(self, item: Item, kind: Kind | None = None) -> list[Item]:
        """Each version of its owner's items, since it was made. It needs no recorder."""
        if not (first := await self._log.next(subjects.item(item.id, item.kind, "*"), 0)):
            return []
        found = self._read(subjects.item("*", kind or "*", "*"), first.seq)
        return [each async for each in found if each.owner == item.owner]

    async def _read(self, subject: str, after: int = 0) -> AsyncIterator[Item]:
        async for entry in self._log.read(subject, after):
            if isinstance(version := STORED.validate_json(entry.data), Item):
                yield version

    async def put(self, item: Item, *, after: int = 0) -> bool:
        """False if another version was first."""
        if len(data := item.model_dump_json().encode()) > _MAX_BYTES:
            raise Refusal("too_large", f"The {item.kind} is over the limit of 700 KiB")
        subject, chain = (subjects.item(item.id, item.kind, end) for end in (item.status, "*"))
        return await self._log.append(subject, data, after=after, chain=chain) is not None

    async def add(self, kind: type[T], **fields: Any) -> T:
        """A new one, under an id of its own."""
        while True:
            item = kind(**fields, id=f"{kind.prefix}-{secrets.token_hex(4).upper()}")
            await self.check_references(item)
            if await self.put(item):
                return item

    async def change(self, item: T, revise: Callable[[T], T]) -> T:
        """Revise its latest version, again if another came between. One that is unchanged stays."""
        while True:
            kept = await self.latest(item.kind, item.id)
            if not (kept and isinstance(latest := kept.item, type(item))):
                raise not_found(item.kind, item.id)
            if (revised := revise(latest)) is latest:
                return latest
            await self.check_references(revised, latest)
            if await self.put(revised, after=kept.seq):
                return revised

    async def check_references(self, item: Item, before: Item | None = None) -> None:
        """Only the new ones: what an old one names may have been deleted since."""
        for id, kind in references(item):
            if id == item.id:
                raise Refusal("invalid_request", f"{id} cannot refer to itself")
            if not (before and (id, kind) in references(before)):
                try:
                    await self.owned(item.owner, id, kind)
                except Refusal as refusal:
                    raise Refusal("invalid_request", str(refusal)) from None

    async def remove(self, item: Item) -> None:
        spent = item.spent if isinstance(item, Input) else None
        removed = Removed(id=item.id, was=item.kind, owner=item.owner, spent=spent)
        subject, chain = (subjects.item(item.id, item.kind, end) for end in ("removed", "*"))
        while (kept := await self.latest(item.kind, item.id)) and isinstance(kept.item, Item):
            data = removed.model_dump_json().encode()
            await self._log.append(subject, data, after=kept.seq, chain=chain)
        await self.erase(removed)

    async def erase(self, removed: Removed) -> None:
        for status in KINDS[removed.was].statuses():
            await self._log.erase(subjects.item(removed.id, removed.was, status))


def not_found(kind: str, id: str) -> Refusal:
    return Refusal("not_found", f"There is no {kind} {quote(id)}")
