"""What every kind of ballot provides: its form, its check, its count and its words."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Annotated, Any, ClassVar, TypedDict

from pydantic import BaseModel, Field, StringConstraints

from magi_shared.contract.councils import Council
from magi_shared.contract.result import Final, Score, Vote
from magi_shared.contract.seats import Seat
from magi_shared.domain.wording import Words

Json = dict[str, Any]

# The analysis comes first in every form, so that it streams and the vote can follow from it.
# No field is called "reasoning": Claude may refuse that as an attempt to extract its thinking.
Analysis = Annotated[str, Field(description="Your review for the reader, in Markdown")]
Rationale = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    Field(description="The deciding point, in about 200 characters"),
]
Confidence = Annotated[float, Field(ge=0, le=1, strict=True, description="From 0 to 1")]


class Marks(TypedDict, total=False):
    """The fields of a vote that depend on the kind."""

    verdict: str
    choice: str
    scores: dict[str, Score]
    score: float


class Decision(TypedDict, total=False):
    """The fields of a ruling that depend on the kind."""

    verdict: str
    choice: str | None
    choice_count: dict[str, int]
    scores: dict[str, float]
    score: float


class BallotKind(ABC):
    prompt: ClassVar[str]
    """The name of the seats' system prompt."""
    form: ClassVar[type[BaseModel]]
    """What a model fills in. Each has `analysis`, `rationale` and `confidence`."""

    def __init__(self, council: Council) -> None:
        self.council = council

    def briefing(self, seat: Seat) -> str:
        """What the seat is told after its prompt, such as the options."""
        return ""

    @abstractmethod
    def schema(self, seat: Seat) -> Json:
        """The form, as this seat's model is held to it."""

    @abstractmethod
    def marks(self, ballot: Any) -> Marks:
        """What a filled form comes to. A `ValueError` tells the model what is wrong with it."""

    @abstractmethod
    def decide(self, votes: Sequence[Vote]) -> Decision:
        """It is `held` unless it would stand whatever the seats without a vote had given."""

    def is_settled(self, votes: Sequence[Vote]) -> bool:
        """Whether the case ends in the same way however the other seats vote."""
        return self.decide(votes)["verdict"] != "held"

    @abstractmethod
    def tally_in_words(self, final: Final, words: Words) -> str:
        """For the summary's first line, such as "2 for, 1 against"."""


def schema_of(form: type[BaseModel], **properties: Json) -> Json:
    """With every field required, and `properties` in place of the form's own."""
    schema: Json = form.model_json_schema() | {"required": list(form.model_fields)}
    schema["properties"] |= properties
    schema.pop("$defs", None)
    return schema


def exact(number: float) -> Fraction:
    """As it was written, so that weights which tie on paper tie."""
    return Fraction(round(Fraction(str(number)) * 10**9), 10**9)


def must_agree(council: Council) -> list[str]:
    """The seats without which nothing is approved or chosen."""
    return [seat.name for seat in council.seats if seat.veto or council.rule == "unanimous"]


def middle(weighted: Iterable[tuple[int, float]]) -> tuple[int, int]:
    """The weighted median of values. The two differ if the weight parts evenly between them."""
    values, weights = zip(*sorted(weighted), strict=True)
    below = list(accumulate(map(exact, weights)))
    return (
        next(value for value, sum in zip(values, below, strict=True) if 2 * sum >= below[-1]),
        next(value for value, sum in zip(values, below, strict=True) if 2 * sum > below[-1]),
    )
