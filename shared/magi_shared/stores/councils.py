"""The councils that a request may name.

They are the gatekeeper's files as it last announced them, except where a version that was sent over
the API is in force. No announcement touches those, so no restart undoes what an admin has done.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cachetools import TTLCache
from nats.js import JetStreamContext
from pydantic import Field

from magi_shared.bus import subjects
from magi_shared.bus.bucket import Bucket
from magi_shared.bus.log import Log
from magi_shared.bus.streams import COUNCILS
from magi_shared.contract.base import Frozen
from magi_shared.contract.council_versions import FORMAT, CouncilVersion
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.later_keys import unset

_KEY = "all"
_FRESH_S = 1
_MOST_BYTES_IN_FORCE = 900 * 1024


class Announced(Frozen):
    councils: tuple[Council, ...]
    later: tuple[Council, ...] = Field((), exclude_if=unset)
    """Those with `needs`, where the first release does not see them."""


class InForce(Frozen):
    number: int
    council: Council
    file_sha256: str | None
    """Of the file whose place it took, as that was then."""


class _AllInForce(Frozen):
    format: int = FORMAT
    councils: dict[str, InForce]


class Standing(NamedTuple):
    seq: int
    councils: Mapping[str, InForce]


class CouncilStore:
    def __init__(self, js: JetStreamContext, trust: Log) -> None:
        self._bucket, self._log = Bucket(js, COUNCILS, Announced), trust
        self._recent: TTLCache[str, tuple[Council, ...]] = TTLCache(1, _FRESH_S)

    async def announce(self, councils: Sequence[Council]) -> None:
        plain = tuple(council for council in councils if not council.needs)
        later = tuple(council for council in councils if council.needs)
        await self._bucket.put(_KEY, Announced(councils=plain, later=later))

    async def all(self) -> tuple[Council, ...]:
        """Before any gatekeeper has run, there is only the default."""
        if not (councils := self._recent.get(_KEY)):
            if not (named := await self.files()):
                return (Council(),)
            for name, version in (await self.in_force()).councils.items():
                named[name] = _notifying_as(named.get(name), version.council)
            councils = self._recent[_KEY] = tuple(named.values())
        return councils

    async def find(self, name: str) -> Council | None:
        return next((council for council in await self.all() if council.name == name), None)

    async def named(self, name: str) -> Council:
        councils = {council.name: council for council in await self.all()}
        if name not in councils:
            message = f"There is no council {quote(name)}. Choose from {', '.join(councils)}"
            raise Refusal("invalid_request", message)
        return councils[name]

    async def files(self) -> dict[str, Council]:
        found = await self._bucket.get(_KEY)
        return {council.name: council for council in found.councils + found.later} if found else {}

    async def in_force(self) -> Standing:
        if not (entry := await self._log.last(subjects.COUNCILS_IN_FORCE)):
            return Standing(0, {})
        stored = _AllInForce.model_validate_json(entry.data)
        if stored.format > FORMAT:
            raise Refusal("unavailable", "A council was stored by a later release. Upgrade MAGI")
        return Standing(entry.seq, stored.councils)

    async def put_in_force(self, seen: Standing, name: str, version: InForce | None) -> bool:
        """None brings the file back. False if any council has changed since `seen`."""
        councils = {key: each for key, each in {**seen.councils, name: version}.items() if each}
        data = _AllInForce(councils=councils).model_dump_json().encode()
        if len(data) > _MOST_BYTES_IN_FORCE:
            message = "The councils that were sent over the API are over 900 KiB in all"
            raise Refusal("too_large", message)
        stored = await self._log.append(subjects.COUNCILS_IN_FORCE, data, after=seen.seq)
        self._recent.clear()
        return stored is not None

    async def versions(self, name: str) -> list[CouncilVersion]:
        """Oldest first."""
        entries = self._log.read(subjects.council_version(name, "*"))
        return [CouncilVersion.model_validate_json(entry.data) async for entry in entries]

    async def keep(self, version: CouncilVersion) -> bool:
        """False if its number is taken."""
        subject = subjects.council_version(version.council.name, version.number)
        return await self._log.append(subject, version.model_dump_json().encode()) is not None


def _notifying_as(file: Council | None, council: Council) -> Council:
    """Who is told is for the operator to say, so it always comes from the file."""
    notify = file.notify if file else None
    needs = council.needs - {"council.notify"} | ({"council.notify"} if notify else set())
    return council.model_copy(update={"notify": notify, "needs": needs})
