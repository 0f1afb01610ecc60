"""The waiting list: each thing that waits for a person, with what it takes to decide it."""

import re
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, JsonValue, StringConstraints

from magi_shared.contract.base import AnyCase, Frozen
from magi_shared.contract.history import MOST_PER_PAGE, Form, Pair
from magi_shared.contract.items import Input, Todo
from magi_shared.contract.pending import Pending
from magi_shared.contract.request import AgentName, CouncilName, Id

QUESTION_CHARS, CONTEXT_CHARS = 1000, 4000

WaitingKind = Literal["approval", "question", "split", "calibration", "route", "todo", "audit"]


def shortened(text: str, limit: int) -> str:
    """With a sign at its end, if it was cut."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _cursor(text: str) -> str:
    if not re.fullmatch(r"[0-9]\.[0-9]{1,20}\.[A-Za-z0-9_-]{0,130}", text):
        raise ValueError("must be the `next_cursor` or `previous_cursor` of a page")
    return text


class Signed(Frozen):
    by: str
    answer: str = Field(description="approve, or an option")
    yours: bool


class Settlement(Frozen):
    how: str = Field(
        description="approved, denied, rejected, chosen, answered, right, wrong, labelled, "
        "confirmed, discarded, sent_back, done, expired, cancelled, failed, deleted or gone"
    )
    by: str | None = None
    ts: datetime | None = None
    choice: str | None = None


class Standing(Frozen):
    """How far one thing has got, as the caller sees it."""

    id: str
    may_decide: bool = False
    why_not: str | None = None
    needed: int = Field(1, description="How many people must approve")
    signatures: list[Signed] = []
    settled: Settlement | None = Field(None, description="Null while it waits")


class Standings(Frozen):
    standings: list[Standing]


class WaitingItem(Standing, Pending):
    kind: WaitingKind  # type: ignore[assignment]
    case_id: str = Field(description="Empty for a todo that no case made")
    mode: str | None = None
    question: str = Field("", description="The case's own, which for a tool call is the task")
    context: JsonValue = None
    cut: list[Literal["question", "context"]] = Field(
        [], description="Those of which only the start is here, as text that ends in …"
    )
    metadata: dict[str, str] = {}
    attachments: list[str] = []
    council: str | None = None
    parent_case_id: str | None = Field(None, description="The case whose agent opened this one")
    record: Input | Todo | None = Field(None, description="A route's input, or the todo")


class WaitingFilters(Form):
    """A thing is listed if it passes all of them."""

    kind: list[Annotated[WaitingKind, AnyCase]] = Field([], description="Any of these. Repeatable")
    q: str | None = Field(None, max_length=200, description="Words that must all occur")
    owner: Annotated[str, StringConstraints(strip_whitespace=True, max_length=64)] | None = None
    agent: AgentName | None = None
    council: CouncilName | None = None
    metadata: list[Pair] = Field([], max_length=16, description="KEY=VALUE. Repeatable")
    case_id: Id | None = None
    mine: bool = Field(False, description="Only what the caller may decide")
    limit: int = Field(25, ge=0, le=MOST_PER_PAGE, description="0 gives only the counts")
    cursor: Annotated[str, AfterValidator(_cursor)] | None = None


class WaitingPage(Frozen):
    items: list[WaitingItem]
    before: int = Field(description="How many that pass the filters come before this page")
    total: int = Field(description="How many pass the filters")
    counts: dict[str, int] = Field(description="By kind, under every filter but `kind`")
    unfiltered: int = Field(description="How many the caller can see in all")
    next_cursor: str | None
    previous_cursor: str | None
    notice: str | None = Field(None, description="What is missing from it, and why")
