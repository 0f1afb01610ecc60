"""What each key has spent today, by the UTC calendar, in one of JetStream's counters."""

from nats.js import JetStreamContext
from nats.js.errors import NotFoundError
from pydantic_core import from_json

from magi_shared.bus import subjects
from magi_shared.bus.streams import SPEND
from magi_shared.contract.base import now
from magi_shared.domain.case_state import Outcome

_MICRODOLLARS = 1_000_000


class Spending:
    def __init__(self, js: JetStreamContext) -> None:
        self._js = js

    async def charge(self, outcome: Outcome) -> None:
        """Safe to repeat: the server drops a second message with the same id."""
        if outcome.key_id and (usd := outcome.result.usage.cost_usd):
            await self._js.publish(
                subjects.spend(outcome.key_id, outcome.ts.date().isoformat()),
                headers={
                    "Nats-Incr": str(round(usd * _MICRODOLLARS)),
                    "Nats-Msg-Id": outcome.case_id,
                },
            )

    async def today(self, key_id: str) -> float:
        try:
            total = await self._js.get_last_msg(
                SPEND, subjects.spend(key_id, now().date().isoformat())
            )
        except NotFoundError:
            return 0
        return int(from_json(total.data or b"")["val"]) / _MICRODOLLARS
