"""What people are told of something that waits for them, and what comes back from Slack."""

from datetime import datetime
from typing import Literal

from magi_shared.contract.base import Frozen
from magi_shared.contract.pending import Pending
from magi_shared.contract.result import Vote


class Notice(Frozen):
    """All that a person is shown, in whatever channel."""

    pending: Pending
    url: str
    council: str | None = None
    question: str
    context: str = ""
    metadata: dict[str, str] = {}
    attachments: int = 0
    votes: list[Vote] = []


class Delivery(Frozen):
    """How the telling of one recipient stands."""

    channel: str
    told: datetime | None = None
    """When they were last told."""
    fault: str | None = None
    """Why the latest try failed, if it did."""


class SlackMessage(Frozen):
    """Where a notice was posted. It holds none of the case's text."""

    pending_id: str
    channel: str
    ts: str = ""
    """Slack's name for it. Empty until Slack has taken it."""
    settled: bool = False
    """It says how the wait ended, so it will not change again."""


class Button(Frozen):
    """The value of a button in Slack, which comes back with a click."""

    pending_id: str
    asked: datetime
    """Tells it from a case with the same id in another deployment."""
    says: Literal["approve", "reject", "choose"]
    choice: str | None = None
