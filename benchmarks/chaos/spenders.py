"""Keys with a daily cap, each of which asks in a burst, on every gateway, until it is stopped."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle

import httpx2

from benchmarks.chaos.clients import PASSING, PATIENCE_S, SILENCE_S, Clients
from benchmarks.chaos.evidence import Plan, Spree

_AT_ONCE = 24
_PAUSE_S = 1


class Spenders:
    def __init__(self, gateways: Sequence[str], http: httpx2.AsyncClient, clients: Clients) -> None:
        self.refused: list[Plan] = []
        """A try that had timed out on another gateway may still be stored."""
        self._gateways, self._http, self._clients = cycle(gateways), http, clients
        self._secrets: dict[str, str] = {}

    async def issue_key(self, spree: Spree) -> None:
        wanted = {"owner": spree.key, "daily_usd": spree.cap_usd}
        made = await self._http.post(f"{next(self._gateways)}/api/v1/keys", json=wanted)
        self._secrets[spree.key] = made.json()["key"]

    async def spend(self, spree: Spree) -> None:
        plans = iter(spree.plans)
        await asyncio.gather(*(self._one_by_one(spree.key, plans) for _ in range(_AT_ONCE)))

    async def _one_by_one(self, key: str, plans: Iterator[Plan]) -> None:
        for plan in plans:
            if not await self._is_admitted(key, plan):
                self.refused.append(plan)
                return
            await self._clients.ask(plan)

    async def _is_admitted(self, key: str, plan: Plan) -> bool:
        """A refusal with no `Retry-After` says that the cap is spent."""
        headers = {"Authorization": f"Bearer {self._secrets[key]}"}
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_S):
                while True:
                    url = f"{next(self._gateways)}/api/v1/cases"
                    with suppress(*PASSING):
                        answer = await self._http.post(
                            url, json=plan.request, headers=headers, timeout=SILENCE_S
                        )
                        if answer.status_code != 503 and "Retry-After" not in answer.headers:
                            return answer.is_success
                    await asyncio.sleep(_PAUSE_S)
        return False
