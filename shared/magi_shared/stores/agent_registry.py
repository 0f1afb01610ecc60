"""Which agents there are, what they run on, and whether they are alive."""

import time
from datetime import datetime, timedelta
from typing import Literal

from nats.js import JetStreamContext
from pydantic import Field

from magi_shared.bus.bucket import Bucket
from magi_shared.bus.streams import AGENTS
from magi_shared.contract.base import Frozen, now
from magi_shared.contract.drafts import keyword
from magi_shared.contract.inbox import DECISION, Intent
from magi_shared.contract.later_keys import unset

HEARTBEAT_S = 10
_FRESH_S = 1
_RETIRED_AFTER = timedelta(days=7)


class Card(Frozen):
    """What an agent says about itself."""

    name: str
    title: str
    role: str
    role_description: str
    model: str
    models: tuple[str, ...] = Field(description="What a request may choose for this agent")
    slow_models: tuple[str, ...] = Field(
        (), exclude_if=unset, description="Those of its models that get a longer default deadline"
    )
    sha256: str | None = Field(None, description="Of all that it is told in every case")
    fallback: bool = Field(description="No model was set, and the tiny local one stands in")
    intents: dict[str, str] = Field({}, description="What is routed to it, and how to tell")
    state: Literal["ready", "loading", "failed", "offline"]
    detail: str | None = None
    progress: float | None = Field(None, description="Of a download or a conversion, from 0 to 1")
    seen: datetime = Field(default_factory=now)

    def as_of_now(self) -> "Card":
        if now() - self.seen < timedelta(seconds=3 * HEARTBEAT_S):
            return self
        detail = f"No persona service runs {self.name}"
        return self.model_copy(update={"state": "offline", "detail": detail})


class AgentRegistry:
    def __init__(self, js: JetStreamContext) -> None:
        self._cards = Bucket(js, AGENTS, Card)
        self._ready: dict[str, tuple[float, Card]] = {}
        self._being_read: set[str] = set()
        """While one caller reads a card again, the others make do with the last a little longer."""

    async def register(self, card: Card) -> None:
        await self._cards.put(card.name, card)

    async def card(self, agent: str) -> Card | None:
        read_at, card = self._ready.get(agent, (0.0, None))
        fresh_s = _FRESH_S * (2 if agent in self._being_read else 1)
        if card and time.monotonic() - read_at < fresh_s:
            return card
        self._being_read.add(agent)
        try:
            card = await self._cards.get(agent)
        finally:
            self._being_read.discard(agent)
        if card and card.state == "ready":
            self._ready[agent] = time.monotonic(), card
        return card and card.as_of_now()

    async def cards(self) -> list[Card]:
        return [card.as_of_now() for card in await self._cards.all()]

    async def intents(self) -> dict[str, Intent]:
        """The routing table. An agent that is down keeps its intents, but yields to a live one."""
        table = {DECISION.intent: DECISION}
        cards = [card for card in await self.cards() if now() - card.seen < _RETIRED_AFTER]
        for card in sorted(cards, key=lambda card: card.state == "offline"):
            for written, description in card.intents.items():
                name = str(keyword(written))
                intent = Intent(intent=name, route_to=card.name, description=description.strip())
                table.setdefault(name, intent)
        return dict(sorted(table.items()))
