"""Intents, and what a person may say of an input or a todo."""

from typing import Annotated, Literal

from pydantic import Field

from magi_shared.contract.base import Frozen, Strict
from magi_shared.contract.drafts import Keyword
from magi_shared.contract.request import Filled, Id

GATEKEEPER, COUNCIL = "GATEKEEPER", "COUNCIL"
CONTROL = "control"
"""The intent that is never dispatched unasked, and that only an admin can confirm."""
UNCLEAR = "unclear"
"""What the classifier says when no intent fits."""


class Intent(Frozen):
    intent: str
    route_to: str = Field(description="An agent, or COUNCIL")
    description: str


DECISION = Intent(
    intent="decision",
    route_to=COUNCIL,
    description="Asks whether to do something: a proposal to be approved or rejected",
)


class Intake(Strict):
    content: Filled
    id: Id | None = Field(None, description="The same id and content gives the same input")


class Confirmation(Strict):
    action: Annotated[Literal["confirm", "correct", "discard", "reroute"], Keyword]
    intent: str | None = Field(None, max_length=100, description="For `correct` and `reroute`")


class TodoAnswer(Strict):
    action: Annotated[Literal["approve", "reject", "send_back", "done"], Keyword]
    comment: str | None = Field(None, max_length=10_000)
