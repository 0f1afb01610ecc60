"""What a case waits for."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, StrictBool, model_validator

from magi_shared.contract.ballots import Name
from magi_shared.contract.base import AnyCase, Frozen, Strict, now
from magi_shared.contract.later_keys import unset
from magi_shared.contract.oversight import Approvers, Notify
from magi_shared.contract.request import Filled, is_id

Kind = Literal[
    "approval", "question", "browser", "case", "split", "calibration", "route", "audit"
]  # fmt: skip
FOR_PEOPLE: tuple[Kind, ...] = ("approval", "question", "split", "calibration", "route", "audit")


class Pending(Frozen):
    id: str
    kind: Kind = Field(description="`browser` waits for a client's tool, and `case` for a case")
    case_id: str
    owner: str
    summary: str
    url: str
    agent: str | None = None
    tool: str | None = None
    tool_use_id: str | None = None
    input: dict[str, Any] | None = Field(None, description="The tool's exact arguments")
    linked_case_id: str | None = Field(None, description="The case in which it was put to others")
    ts: datetime = Field(default_factory=now)
    expires: datetime | None = None
    options: list[str] = Field([], description="What a person may pick, if the case is a choice")
    approvers: Approvers | None = None
    notify: Notify | None = Field(None, exclude_if=unset)

    @property
    def token(self) -> str:
        return self.id.rpartition("-")[2]


def pending_id(case_id: str, token: str) -> str:
    return f"{case_id}-{token}"


def split_id(text: str) -> tuple[str, str] | None:
    """The case and the token, if both are fit for a subject."""
    case_id, _, token = text.rpartition("-")
    return (case_id, token) if is_id(case_id) and is_id(token) else None


Reason = Annotated[str, Field(max_length=10_000)]


class Decision(Strict):
    """A person's answer to an approval."""

    approved: StrictBool
    reason: Reason | None = None


class Supplied(Strict):
    """The answer to an agent's question, or the output of a tool that ran in a client."""

    output: JsonValue
    is_error: StrictBool = False


class OverruleRequest(Strict):
    """With neither a `verdict` nor a `choice`, it means the opposite of the ruling."""

    verdict: Annotated[Literal["approve", "approved", "reject", "rejected"] | None, AnyCase] = None
    choice: Name | None = Field(None, description="Or else, for a choice: the option")
    reason: Annotated[Filled, Field(max_length=10_000)]

    @model_validator(mode="after")
    def _says_it_once(self) -> Self:
        if self.verdict and self.choice:
            raise ValueError("give `verdict` or `choice`, and not both")
        return self


class PersonsRuling(OverruleRequest):
    """A person's answer to a case that waits for a ruling."""

    @model_validator(mode="after")
    def _says_it(self) -> Self:
        if not (self.verdict or self.choice):
            raise ValueError("give a `verdict`, approve or reject, or for a choice a `choice`")
        return self


class Unfinished(Frozen):
    """An approval was counted, and more people must give theirs."""

    case_id: str
    signed_by: list[str]
    needed: int = Field(description="How many it takes in all")


class Note(Strict):
    """A message to a running task."""

    content: Annotated[Filled, Field(max_length=100_000)]
