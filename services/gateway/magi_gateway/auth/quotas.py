"""How much each key, and each person who has signed in, may ask."""

import math

from aiolimiter import AsyncLimiter

from magi_gateway.auth.caller import Caller
from magi_shared.contract.errors import Refusal
from magi_shared.settings import Settings
from magi_shared.stores.spending import Spending


class Quotas:
    def __init__(self, spending: Spending, settings: Settings) -> None:
        self._spending, self._settings = spending, settings
        self._rates: dict[str, AsyncLimiter] = {}

    async def use_quota(self, caller: Caller) -> None:
        """The rate is counted in each gateway, and the spend across all of them."""
        if not (account := caller.account):
            return
        key, who = caller.key, "This key" if caller.key else "This account"
        per_minute = (key and key.rate_per_minute) or self._settings.rate_per_minute
        rate = self._rates.setdefault(account, AsyncLimiter(per_minute))
        if not rate.has_capacity():
            message = f"{who} may ask {per_minute} times a minute"
            raise Refusal("rate_limited", message, retry_after_s=math.ceil(60 / per_minute))
        await rate.acquire()
        if cap := self.daily_usd(caller):
            await self._spending.left(account, cap)

    def daily_usd(self, caller: Caller) -> float | None:
        own = caller.key and caller.key.daily_usd
        return (own or self._settings.daily_usd) if caller.account else None
