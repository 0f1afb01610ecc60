"""Keeping entries by key, and finding them by key or by sequence.

A key stays for ever in the pack that it first went into. Packs are numbered with no gaps, and a
writer makes one only when it knows the keys of all before it. So no key is in two, however many
write at once, and the next writer finds and indexes the packs that a killed one has left.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence

from cachetools import TTLCache

from magi_shared.bus.archive import keys
from magi_shared.bus.archive.index import Index
from magi_shared.bus.archive.objects import Objects, each
from magi_shared.bus.archive.packs import Pack, packed
from magi_shared.bus.archive.storage import Stored
from magi_shared.bus.log import Entry
from magi_shared.contract.request import is_id

_SPAN = 8192
"""The index also says which packs have cases' entries from each run of this many sequences."""

ByKey = Mapping[str, Sequence[Entry]]


class Archive:
    def __init__(self, objects: Objects, id: str) -> None:
        self.id, self._objects, self._index = id, objects, Index(objects, id)
        self._numbers: TTLCache[str, int] = TTLCache(1024, ttl=10)
        self._recent: TTLCache[int, tuple[Stored, Pack]] = TTLCache(4, ttl=10)

    async def get(self, key: str) -> list[Entry]:
        """Oldest first."""
        if not (number := await self._number_of(key)):
            return []
        _, pack = await self._load(number)
        return pack.entries(key)

    async def those_held(self, wanted: Iterable[str]) -> set[str]:
        return set(await self._index.find(wanted))

    async def between(self, pattern: str, after: int, until: int) -> AsyncIterator[Entry]:
        """The states and events of all cases, oldest first."""
        while after < until:
            span = _span_of(after + 1)
            end, found = min(until, ((after + 1) // _SPAN + 1) * _SPAN - 1), []
            for number in (await self._index.find([span])).get(span, ()):
                _, pack = await self._load(number)
                held = (entry for key in filter(is_id, pack) for entry in pack.entries(key))
                found += keys.matching(pattern, (e for e in held if after < e.seq <= end))
            for entry in sorted(found, key=keys.seq_of):
                yield entry
            after = end

    async def put(self, moved: ByKey) -> None:
        """Add these to what their keys have. Once it returns, every reader finds them."""
        while True:
            last = await self.index_the_rest()
            numbers = {key: held[0] for key, held in (await self._index.find(moved)).items()}
            new = {key: keys.combined(key, (), moved[key]) for key in moved if key not in numbers}
            if made := await self._make_packs(new, last):
                last = max(made.values())
            if len(made) == len(new):
                break
        additions: dict[int, dict[str, Sequence[Entry]]] = defaultdict(dict)
        for key, number in numbers.items():
            additions[number][key] = moved[key]

        async def add_to(number: int) -> None:
            more = additions[number]
            await self._change(number, more, lambda key, had: keys.combined(key, had, more[key]))

        await each(add_to, additions)
        places = (_places(key, moved[key], number) for key, number in (numbers | made).items())
        await self._index.add(set().union(*places), last)

    async def remove(self, key: str, pattern: str, before: int | None = None) -> None:
        """Erase them, by writing their pack again."""

        def without(_: str, had: list[Entry]) -> list[Entry]:
            gone = {e.seq for e in keys.matching(pattern, had) if not before or e.seq < before}
            return [entry for entry in had if entry.seq not in gone]

        if number := await self._number_of(key):
            await self._change(number, [key], without)

    async def index_the_rest(self) -> int:
        """Gives the number of the last pack."""
        last = (await self._objects.head(self.id)).indexed
        places: set[tuple[str, int]] = set()
        while found := await self._find(last + 1):
            last, pack = last + 1, found[1]
            places.update(*(_places(key, pack.entries(key), last) for key in pack))
        if places:
            await self._index.add(places, last)
        return last

    async def packs(self) -> AsyncIterator[bytes]:
        """As they are stored, for a backup. The index can be made from them."""
        for number in range(1, (await self._objects.head(self.id)).indexed + 1):
            yield (await self._load(number))[0].data

    async def put_pack(self, number: int, pack: Pack) -> None:
        """For a restore, which may be run again."""
        name = _name(number)
        await self._objects.put(name, pack.encoded(), await self._objects.get(name))

    async def _make_packs(self, new: ByKey, last: int) -> dict[str, int]:
        """Where each key went. It stops short if another writer takes a number."""
        made: dict[str, int] = {}
        for number, pack in enumerate(packed(new), last + 1):
            if not await self._store(number, pack):
                break
            made |= dict.fromkeys(pack, number)
        return made

    async def _change(
        self, number: int, which: Iterable[str], change: Callable[[str, list[Entry]], list[Entry]]
    ) -> None:
        while True:
            stored, pack = await self._load(number)
            before = {key: pack.entries(key) for key in which}
            after = {key: change(key, entries) for key, entries in before.items()}
            if after == before or await self._store(number, pack.replacing(after), stored):
                self._recent.pop(number, None)
                return

    async def _store(self, number: int, pack: Pack, over: Stored | None = None) -> bool:
        data = await self._objects.in_thread(pack.encoded)
        return await self._objects.put(_name(number), data, over)

    async def _number_of(self, key: str) -> int | None:
        if not (number := self._numbers.get(key)) and (found := await self._index.find([key])):
            number = self._numbers[key] = found[key][0]
        return number

    async def _load(self, number: int) -> tuple[Stored, Pack]:
        if not (found := await self._find(number)):
            await self._objects.head(self.id)
            raise self._objects.damaged(_name(number))
        return found

    async def _find(self, number: int) -> tuple[Stored, Pack] | None:
        """The storage is asked each time, since any replica may have deleted a case."""
        known = self._recent.get(number)
        if not (stored := await self._objects.get(_name(number), known[0] if known else None)):
            return None
        if known and stored is known[0]:
            return known
        try:
            pack = await self._objects.in_thread(lambda: Pack.decoded(stored.data))
        except ValueError:
            raise self._objects.damaged(_name(number)) from None
        self._recent[number] = stored, pack
        return stored, pack


def _name(number: int) -> str:
    return f"packs/{number // 1000:05}/{number:08}.zst"


def _span_of(seq: int) -> str:
    return f"@{seq // _SPAN}"


def _places(key: str, entries: Iterable[Entry], number: int) -> set[tuple[str, int]]:
    spans = {_span_of(entry.seq) for entry in entries} if is_id(key) else set()
    return {(name, number) for name in (key, *spans)}
