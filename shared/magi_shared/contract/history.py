"""The list of past cases: how it is filtered, and what the recorder is asked and answers."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from magi_shared.contract.base import AnyCase, Frozen, Strict
from magi_shared.contract.dates import moment
from magi_shared.contract.errors import Problem
from magi_shared.contract.later_keys import unset
from magi_shared.contract.request import CouncilName, Id, Mode
from magi_shared.contract.result import Result, Vote, voted_final

QUESTION_CHARS = 300
MOST_PER_PAGE = 200
"""Even with every character escaped, a page stays well below the 1 MB of a NATS message."""

_SPELLINGS = {
    "approve": "approved",
    "reject": "rejected",
    "hold": "held",
    "承認": "approved",
    "否決": "rejected",
    "保留": "held",
    "選択": "chosen",
    "follow-up": "followup",
    "canceled": "cancelled",
    "md": "markdown",
}
_AnySpelling = BeforeValidator(lambda word: _SPELLINGS.get(str(word), word))

Ruling = Literal["approved", "rejected", "chosen", "held"]
Status = Literal["running", "waiting", "completed", "failed", "cancelled"]
ExportFormat = Literal["json", "csv", "markdown"]

_POSITION = TypeAdapter(tuple[AwareDatetime, Id])


def position(cursor: str) -> tuple[datetime, str]:
    """The timestamp and id of the case that a page ended with."""
    try:
        timestamp, case_id = _POSITION.validate_json(urlsafe_b64decode(cursor + "=="))
        return timestamp.astimezone(UTC), case_id
    except (ValueError, OverflowError):
        raise ValueError("must be the `next_cursor` of a page") from None


def _cursor(text: str) -> str:
    position(text)
    return text


def cursor_at(timestamp: datetime, id: str) -> str:
    return urlsafe_b64encode(_POSITION.dump_json((timestamp, id))).decode().rstrip("=")


Cursor = Annotated[str, Field(max_length=200), AfterValidator(_cursor)]


def _pair(text: str) -> str:
    if "=" not in text:
        raise ValueError("must be KEY=VALUE")
    return text


Pair = Annotated[str, AfterValidator(_pair)]


class Form(Strict):
    """The parameters of a query. An empty one is left out."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {k: v for k, v in given.items() if v not in ("", [""]) or k not in cls.model_fields}


class Filters(Form):
    """A case is listed if it passes all of them."""

    q: str | None = Field(None, max_length=200, description="Words that must all occur")
    verdict: Annotated[Ruling | None, _AnySpelling, AnyCase] = None
    mode: Annotated[Mode | None, _AnySpelling, AnyCase] = None
    status: Annotated[Status | None, _AnySpelling, AnyCase] = None
    split: bool | None = None
    since: AwareDatetime | None = Field(None, description="A timestamp, or a date in UTC")
    until: AwareDatetime | None = Field(None, description="The same. That day is included")
    conversation_id: Id | None = None
    council: CouncilName | None = None
    metadata: list[Pair] = Field(
        [], max_length=16, description="KEY=VALUE, exactly as the request gave it. Repeatable"
    )

    @field_validator("since", "until", mode="before")
    @classmethod
    def _as_typed(cls, given: object, field: ValidationInfo) -> object:
        return moment(given, end=field.field_name == "until") if isinstance(given, str) else given

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("`since` is later than `until`")
        return self


class Listing(Filters):
    """One page of the cases that pass the filters, newest first."""

    limit: int = Field(50, ge=1, le=MOST_PER_PAGE)
    cursor: Cursor | None = None


class Export(Strict):
    format: Annotated[ExportFormat, _AnySpelling, AnyCase] = "json"
    context: bool = Field(False, description="Include what was judged")


def votes_in(result: Result) -> list[Vote]:
    """The votes that were counted or, with no ruling, those that were cast."""
    return result.final.agent_verdicts if result.final else result.votes


class Listed(Frozen):
    case_id: str
    conversation_id: str
    mode: str
    status: str
    question: str = Field(description=f"Cut to {QUESTION_CHARS} characters")
    timestamp: datetime
    verdict: str | None
    split: bool | None = Field(description="The seats did not all agree. Null with no ruling")
    cost_usd: float | None
    choice: str | None = None
    council: str | None = None
    metadata: dict[str, str] = {}
    overruled_to: str | None = Field(None, description="approve, reject or an option")
    decided_by: str | None = Field(None, description="council, precedent, person or expiry")
    waits_for: str | None = Field(
        None,
        exclude_if=unset,
        description="If a running case's agent has stopped: approval, question, browser, case "
        "or paused",
    )

    @classmethod
    def of(cls, result: Result) -> Self:
        final = result.final
        return cls(
            case_id=result.case_id,
            conversation_id=result.conversation_id,
            mode=result.mode,
            status=result.status,
            question=result.question[:QUESTION_CHARS],
            timestamp=result.timestamp,
            verdict=final.verdict if final else None,
            split=final.split if final and voted_final(result) else None,
            cost_usd=result.usage.cost_usd,
            choice=final.choice if final else None,
            council=final.council.name if final and final.council else result.council,
            metadata=result.metadata,
            overruled_to=result.overruling.answer if result.overruling else None,
            decided_by=final.decided_by if final else None,
        )

    def cursor(self) -> str:
        return cursor_at(self.timestamp, self.case_id)


class Page(Frozen):
    cases: list[Listed]
    next_cursor: str | None


class Query(Frozen):
    owner: str | None
    """Null for every owner's cases. It has no default, so that it cannot be forgotten."""
    listing: Listing


class Progress(Frozen):
    cases: int = Field(description="How many the database holds")
    caught_up: bool = Field(description="It holds all that the log does")


class Unanswered(Frozen):
    """The recorder's reply in place of an answer."""

    error: Problem
    retry_after_s: int | None
