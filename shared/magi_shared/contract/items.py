"""What the inbox keeps: inputs, todos, features, bugs, leads, projects, tasks and notes.

Users know these as records. Each version is an event of its own in the log, apart from any case.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, computed_field

from magi_shared.contract import drafts
from magi_shared.contract.base import Frozen, now
from magi_shared.contract.errors import Problem, Refusal, explain
from magi_shared.contract.ledger import Spent

Kind = Literal["input", "todo", "feature", "bug", "lead", "project", "task", "note"]


class Made(Frozen):
    """Which call of which agent made it, so that doing the work again makes no second one."""

    origin: str
    attempt: str
    call: str


class Item(Frozen):
    draft: ClassVar[type[drafts.Draft]]
    prefix: ClassVar[str]

    format: int = 1
    id: str
    kind: Kind
    owner: str
    version: int = 1
    title: str
    status: str
    created: datetime = Field(default_factory=now)
    updated: datetime = Field(default_factory=now)
    by: str = Field(description="The agent or owner who wrote this version")
    case_id: str | None = Field(None, description="The case that made it, which may be gone")
    made: Made | None = None

    @classmethod
    def statuses(cls) -> tuple[str, ...]:
        return get_args(cls.model_fields["status"].annotation)

    def shown(self) -> dict[str, Any]:
        """For a model: without the bookkeeping."""
        wanted = {"id", "status", "updated", "unknowns", "comment", *self.draft.model_fields}
        return self.model_dump(mode="json", include=wanted)

    def revised(self, by: str, **changes: object) -> Self:
        stamp = {"version": self.version + 1, "updated": now(), "by": by}
        return self.model_copy(update=changes | stamp)

    def edited(self, by: str, changes: Mapping[str, Any]) -> Self:
        """With changes from outside, which reach only its draft and perhaps its status."""
        written, status = self.model_dump(include=set(self.draft.model_fields)), self.status
        for name, value in changes.items():
            if name == "status" and not isinstance(self, Handed):
                status = self.status_named(value)
            elif name not in written and name in self.model_dump():
                raise Refusal("invalid_request", f"{name!r} of a {self.kind} cannot be edited")
            elif isinstance(value, dict) and isinstance(written.get(name), dict):
                written[name] |= value
            else:
                written[name] = value
        return self.revised(by, **dict(self.drafted(written)), status=status)

    @classmethod
    def drafted(cls, written: Mapping[str, Any]) -> drafts.Draft:
        try:
            return cls.draft.model_validate(written)
        except ValidationError as error:
            raise Refusal("invalid_request", explain(error)) from None

    @classmethod
    def status_named(cls, word: object) -> str:
        if (status := drafts.keyword(word)) not in cls.statuses():
            raise Refusal("invalid_request", f"'status' must be one of {', '.join(cls.statuses())}")
        return str(status)


class Handed(Item):
    """A person's word on it gives an agent work. If that work fails, it comes back to them."""

    key_id: str | None = None
    handed_as: str | None = Field(None, description="The case that does the work")
    cause: Problem | None = Field(None, description="Why it was not dispatched, or came back")
    outcome: Literal["completed", "cancelled"] | None = None
    response: str | None = Field(None, description="The start of that case's answer or ruling")


# A draft refuses unknown fields. What is stored may come from a later release.
_STORED = ConfigDict(extra="ignore")


class Input(drafts.InputDraft, Handed):
    """Its id is that of its first case."""

    model_config = _STORED
    draft = drafts.InputDraft

    kind: Literal["input"] = "input"
    status: Literal[
        "classifying", "awaiting_confirmation", "dispatched", "confirmed", "discarded"
    ] = "classifying"
    content: str
    options: dict[str, Any] = Field({}, description="The rest of its request")
    intent: str | None = None
    confidence: float | None = None
    route_to: str | None = Field(None, description="An agent, or COUNCIL")
    spent: Spent | None = Field(None, description="On classifying it")


class Todo(drafts.TodoDraft, Handed):
    model_config = _STORED
    draft, prefix = drafts.TodoDraft, "TODO"

    kind: Literal["todo"] = "todo"
    status: Literal["open", "approved", "rejected", "sent_back", "done"] = "open"
    review: bool = Field(False, description="It asks to approve, reject or send back `about`")
    asked_by: str | None = Field(None, description="The agent that it is sent back to")
    approved_to: str | None = Field(None, description="The agent that an approval hands it to")
    comment: str | None = None
    answered: datetime | None = None


class Feature(drafts.FeatureDraft, Item):
    model_config = _STORED
    draft, prefix = drafts.FeatureDraft, "FEAT"

    kind: Literal["feature"] = "feature"
    status: Literal["proposed", "approved", "rejected", "sent_back", "shipped"] = "proposed"


class Bug(drafts.BugDraft, Item):
    model_config = _STORED
    draft, prefix = drafts.BugDraft, "BUG"

    kind: Literal["bug"] = "bug"
    status: Literal["open", "fixed", "duplicate", "closed"] = "open"


class Lead(drafts.LeadDraft, Item):
    model_config = _STORED
    draft, prefix = drafts.LeadDraft, "LEAD"

    kind: Literal["lead"] = "lead"
    status: Literal["new", "qualified", "proposal", "won", "lost"] = "new"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unknowns(self) -> list[str]:
        return [name for name, finding in self.meddic if finding is None]


class Project(drafts.ProjectDraft, Item):
    model_config = _STORED
    draft, prefix = drafts.ProjectDraft, "PROJ"

    kind: Literal["project"] = "project"
    status: Literal["active", "on_hold", "done", "cancelled"] = "active"


class Task(drafts.TaskDraft, Item):
    model_config = _STORED
    draft, prefix = drafts.TaskDraft, "TASK"

    kind: Literal["task"] = "task"
    status: Literal["todo", "doing", "blocked", "done"] = "todo"


class Note(drafts.NoteDraft, Item):
    model_config = _STORED
    draft, prefix = drafts.NoteDraft, "NOTE"

    kind: Literal["note"] = "note"
    status: Literal["current", "archived"] = "current"


class Removed(Frozen):
    """All that stays of a deleted item, so that it is not made again."""

    format: int = 1
    id: str
    kind: Literal["removed"] = "removed"
    was: Kind
    owner: str
    spent: Spent | None = None


_Any = Input | Todo | Feature | Bug | Lead | Project | Task | Note
AnyItem = Annotated[_Any, Field(discriminator="kind")]

KINDS: dict[Kind, type[Item]] = {kind.model_fields["kind"].default: kind for kind in get_args(_Any)}
STORED: TypeAdapter[Item | Removed] = TypeAdapter(
    Annotated[_Any | Removed, Field(discriminator="kind")], config=ConfigDict(defer_build=True)
)


def kind_of(id: str) -> Kind | None:
    """By its prefix. An input's id has none."""
    prefix = id.upper().partition("-")[0]
    return next((name for name, of in KINDS.items() if getattr(of, "prefix", None) == prefix), None)


def references(item: Item) -> list[tuple[str, Kind | None]]:
    """The ids that it names, each with the kind that it must be of, if that is fixed."""
    match item:
        case Bug():
            return [(id, "bug") for id in item.duplicates]
        case Project(about=str(id)):
            return [(id, "feature")]
        case Task(about=str(id)):
            return [(id, "project")]
        case Todo(about=str(id)):
            return [(id, None)]
    return []
