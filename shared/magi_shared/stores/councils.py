"""The councils that a request may name, as the gatekeeper last announced them."""

from collections.abc import Sequence

from cachetools import TTLCache
from nats.js import JetStreamContext
from pydantic import Field

from magi_shared.bus.bucket import Bucket
from magi_shared.bus.streams import COUNCILS
from magi_shared.contract.base import Frozen
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.later_keys import unset

_KEY = "all"
_FRESH_S = 1


class Announced(Frozen):
    councils: tuple[Council, ...]
    later: tuple[Council, ...] = Field((), exclude_if=unset)
    """Those with `needs`, where the first release does not see them."""


class CouncilStore:
    def __init__(self, js: JetStreamContext) -> None:
        self._bucket = Bucket(js, COUNCILS, Announced)
        self._recent: TTLCache[str, Announced] = TTLCache(1, _FRESH_S)

    async def announce(self, councils: Sequence[Council]) -> None:
        plain = tuple(council for council in councils if not council.needs)
        later = tuple(council for council in councils if council.needs)
        await self._bucket.put(_KEY, Announced(councils=plain, later=later))

    async def all(self) -> tuple[Council, ...]:
        """Before any gatekeeper has run, there is only the default."""
        if not (announced := self._recent.get(_KEY)):
            if not (announced := await self._bucket.get(_KEY)):
                return (Council(),)
            self._recent[_KEY] = announced
        return announced.councils + announced.later

    async def find(self, name: str) -> Council | None:
        return next((council for council in await self.all() if council.name == name), None)

    async def named(self, name: str) -> Council:
        councils = {council.name: council for council in await self.all()}
        if name not in councils:
            message = f"There is no council {quote(name)}. Choose from {', '.join(councils)}"
            raise Refusal("invalid_request", message)
        return councils[name]
