"""What an agent or a person writes in each kind of record. The descriptions are read by models."""

import re
from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from magi_shared.contract.base import Strict
from magi_shared.contract.dates import moment
from magi_shared.contract.request import Id

PROSE_CHARS, MOST_LINES = 20_000, 50

_UNKNOWN = {"", "unknown", "n/a", "none", "null", "tbd", "?", "-", "不明", "未知"}


def keyword(word: object) -> object:
    """`On hold` and `on-hold` are `on_hold`."""
    return re.sub(r"[\s-]+", "_", word.strip().lower()) if isinstance(word, str) else word


def _known(text: object) -> object:
    return None if isinstance(text, str) and text.strip().lower() in _UNKNOWN else text


def _day(given: object) -> object:
    if isinstance(given, str):
        return moment(given, end=False).date() if _known(given) else None
    return given


Keyword = BeforeValidator(keyword)
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Prose = Annotated[str, Field(max_length=PROSE_CHARS)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Lines = Annotated[list[Line], Field(max_length=MOST_LINES)]
IfKnown = Annotated[Line | None, BeforeValidator(_known)]
Day = Annotated[date | None, BeforeValidator(_day)]
ItemId = Annotated[Id, AfterValidator(str.upper)]
Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True)]


class Draft(Strict):
    title: Title


class Entities(Strict):
    """As the input spells them. Null where it names none."""

    customer: IfKnown = None
    project: IfKnown = None
    person: IfKnown = None
    amount: IfKnown = None
    date: IfKnown = None


class InputDraft(Draft):
    summary: Prose = ""
    entities: Entities = Entities()


class TodoDraft(Draft):
    detail: Prose = ""
    due: Day = None
    about: ItemId | None = Field(None, description="The id of the record that it concerns")


class FeatureDraft(Draft):
    problem: Prose = Field(description="Who has what trouble, and what it costs them")
    user_stories: Lines = Field(description="As a …, I want …, so that …")
    acceptance_criteria: Lines = Field(description="Each one can be checked")
    priority: Annotated[Literal["low", "medium", "high", "urgent"], Keyword]
    effort: Annotated[Literal["small", "medium", "large"], Keyword]


class BugDraft(Draft):
    description: Prose = ""
    severity: Annotated[Literal["low", "medium", "high", "critical"], Keyword]
    steps: Lines = Field(description="To reproduce it")
    expected: Prose = ""
    actual: Prose = ""
    test_cases: Lines = Field(description="What would show that it is fixed")
    duplicates: list[ItemId] = Field([], max_length=20, description="Bugs likely to be the same")


class Meddic(Strict):
    """Null marks what is unknown. Never guess."""

    metrics: IfKnown = Field(None, description="The gain that the buyer can measure")
    economic_buyer: IfKnown = Field(None, description="Who can release the money")
    decision_criteria: IfKnown = None
    decision_process: IfKnown = None
    identify_pain: IfKnown = None
    champion: IfKnown = Field(None, description="Who argues for us inside")


class LeadDraft(Draft):
    company: Title
    contact: IfKnown = None
    amount: float | None = Field(None, ge=0, le=1e15, description="Null unless it was stated")
    currency: Annotated[Currency | None, BeforeValidator(_known)] = Field(None, examples=["USD"])
    meddic: Meddic = Meddic()
    next_actions: Lines


class ProjectDraft(Draft):
    goal: Prose = ""
    due: Day = None
    about: ItemId | None = Field(None, description="The id of the feature that it builds")


class TaskDraft(Draft):
    detail: Prose = ""
    assignee: IfKnown = None
    due: Day = None
    about: ItemId | None = Field(None, description="The id of its project")


class NoteDraft(Draft):
    body: Prose
    tags: Lines = []
