"""Records, handoffs, activity and spend, as the recorder is asked for them and gives them."""

from datetime import datetime
from typing import Annotated, Generic, Literal, Self, TypeVar

from pydantic import AwareDatetime, Field, ValidationInfo, field_validator, model_validator

from magi_shared.contract.base import Frozen, now
from magi_shared.contract.dates import moment
from magi_shared.contract.drafts import ItemId, Keyword
from magi_shared.contract.history import MOST_PER_PAGE, Cursor, Form
from magi_shared.contract.items import AnyItem, Kind
from magi_shared.contract.request import AgentName, Id

HandoffStatus = Literal["dispatching", "completed", "failed"]
Stage = Literal["queued", "working", "blocked", "ended"]
ActivityType = Literal[
    "task_start", "task_end", "handoff", "status_change", "blocked", "unblocked",
    "message", "error", "milestone",
]  # fmt: skip

Wanted = TypeVar("Wanted", bound=Form)


class Asked(Frozen, Generic[Wanted]):
    owner: str | None
    """Null for every owner. It has no default, so that it cannot be forgotten."""
    wanted: Wanted


class Paged(Form):
    limit: int = Field(50, ge=1, le=MOST_PER_PAGE)


class ItemFilters(Paged):
    status: Annotated[Id | None, Keyword] = None
    q: str | None = Field(None, max_length=200, description="Words that must all occur")
    about: ItemId | None = None
    cursor: Cursor | None = None


class ItemSearch(ItemFilters):
    kind: Kind
    like: str | None = Field(None, description="The closest in wording come first, in one page")


class ItemPage(Frozen):
    records: list[AnyItem]
    next_cursor: str | None


class RulingSearch(Paged):
    like: str


class CaseIds(Frozen):
    case_ids: list[str]


class LogFilters(Paged):
    agent: AgentName | None = None
    case_id: Id | None = Field(None, description="With the cases that it opened")
    cursor: int | None = Field(None, ge=0, lt=2**63)


class HandoffFilters(LogFilters):
    status: Annotated[HandoffStatus | None, Keyword] = None


class HandoffRecord(Frozen):
    id: str
    seq: int
    case_id: str
    parent_case_id: str | None
    from_agent: str
    to_agent: str
    intent: str
    payload: str = Field(description="The start of the request, which the case holds whole")
    status: HandoffStatus
    stage: Stage
    result: str | None
    created: datetime
    started: datetime | None
    ended: datetime | None
    deadline: datetime


class HandoffPage(Frozen):
    handoffs: list[HandoffRecord]
    next_cursor: int | None


class Activity(Frozen):
    seq: int
    ts: datetime
    agent: str
    type: ActivityType
    case_id: str | None
    text: str


class ActivityPage(Frozen):
    activity: list[Activity]
    next_cursor: int | None


class Period(Form):
    since: AwareDatetime | None = Field(None, description="By default, 30 days before the end")
    until: AwareDatetime | None = Field(None, description="That day is included")

    @field_validator("since", "until", mode="before")
    @classmethod
    def _as_typed(cls, given: object, field: ValidationInfo) -> object:
        return moment(given, end=field.field_name == "until") if isinstance(given, str) else given

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.since > (self.until or now()):
            raise ValueError("`since` is later than `until`")
        return self


class Load(Frozen):
    """An agent's open handoffs. The counts are of all owners, and `current` of the caller's."""

    queued: int = 0
    working: int = 0
    blocked: int = 0
    current: list[HandoffRecord] = []


class Loads(Frozen):
    agents: dict[str, Load]


class AgentStatus(Load):
    name: str
    role: str
    model: str
    status: Literal["idle", "working", "blocked", "offline"]
    paused: bool
    detail: str | None
    intents: list[str]


class Pause(Frozen):
    """An admin's word that an agent is to take no work, or is to again."""

    agent: str
    paused: bool
    by: str
    ts: datetime = Field(default_factory=now)


class Pipeline(Frozen):
    status: str
    currency: str | None
    leads: int
    amount: float | None = Field(description="Of the leads that state one")


class Figures(Frozen):
    counts: dict[str, dict[str, int]] = Field(description="By kind, and then by status")
    pipeline: list[Pipeline]
