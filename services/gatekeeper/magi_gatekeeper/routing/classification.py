"""What the classifier made of an input, and what then becomes of the input. Pure."""

from collections.abc import Mapping

from magi_shared.contract.base import Frozen, now
from magi_shared.contract.drafts import Entities
from magi_shared.contract.errors import Problem
from magi_shared.contract.items import Input
from magi_shared.contract.result import Usage
from magi_shared.domain.inbox import CONTROL, GATEKEEPER, Intent
from magi_shared.domain.ledger import Spent


class Reading(Frozen):
    intent: str | None = None
    confidence: float | None = None
    sure: bool = False
    summary: str = ""
    entities: Entities = Entities()
    cause: Problem | None = None
    usage: Usage = Usage()

    @property
    def dispatches(self) -> bool:
        """Whether it goes on its way with nobody asked."""
        return self.sure and self.intent != CONTROL


def classified(item: Input, reading: Reading, table: Mapping[str, Intent], model: str) -> Input:
    if item.status != "classifying":
        return item
    spent = Spent(**dict(reading.usage), day=now().date(), agent=GATEKEEPER, model=model)
    return item.revised(
        GATEKEEPER,
        status="dispatched" if reading.dispatches else "awaiting_confirmation",
        intent=reading.intent,
        confidence=reading.confidence,
        route_to=table[reading.intent].route_to if reading.intent else None,
        summary=reading.summary or item.title,
        entities=reading.entities,
        cause=reading.cause,
        spent=None if reading.usage == Usage() else spent,
    )
