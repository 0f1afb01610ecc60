"""What the classifier made of an input, and what then becomes of the input. Pure."""

from collections.abc import Mapping

from magi_shared.contract.base import Frozen, now
from magi_shared.contract.drafts import Entities
from magi_shared.contract.errors import Problem
from magi_shared.contract.inbox import CONTROL, GATEKEEPER, Intent
from magi_shared.contract.items import Input
from magi_shared.contract.ledger import Spent
from magi_shared.contract.result import Usage


class Classification(Frozen):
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


def classified(
    item: Input, classification: Classification, table: Mapping[str, Intent], model: str
) -> Input:
    if item.status != "classifying":
        return item
    spent = Spent(**dict(classification.usage), day=now().date(), agent=GATEKEEPER, model=model)
    return item.revised(
        GATEKEEPER,
        status="dispatched" if classification.dispatches else "awaiting_confirmation",
        intent=classification.intent,
        confidence=classification.confidence,
        route_to=table[classification.intent].route_to if classification.intent else None,
        summary=classification.summary or item.title,
        entities=classification.entities,
        cause=classification.cause,
        spent=None if classification.usage == Usage() else spent,
    )
