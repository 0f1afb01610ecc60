"""A council is a YAML file. This is its format."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from magi_shared.contract.base import AnyCase, Strict
from magi_shared.contract.councils import MAX_SEATS, Council
from magi_shared.contract.later_keys import later_keys
from magi_shared.contract.model_spec import ModelName
from magi_shared.contract.request import AgentName, CouncilName, OnSplit, Rule
from magi_shared.contract.seats import Seat
from magi_shared.yaml_files import read_folder

_BUILT_IN = Path(__file__).parent / "councils"


class _SeatEntry(Strict):
    agent: AgentName
    name: AgentName | None = None
    model: ModelName | None = None
    weight: float = Field(1, gt=0, le=1_000_000)
    veto: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: object) -> object:
        if isinstance(given, dict):
            return {str(key).lower(): value for key, value in given.items()}
        return {"agent": given} if isinstance(given, str) else given

    def at(self, place: int) -> Seat:
        return Seat(**self.model_dump(exclude={"name"}), name=self.name or f"{self.agent}-{place}")


class _CouncilFile(Strict):
    version: Literal[1] = 1
    name: CouncilName
    description: str = Field("", max_length=1000)
    seats: list[_SeatEntry] = Field(min_length=1, max_length=MAX_SEATS)
    instructions: str = Field("", max_length=10_000)
    rule: Annotated[Rule, AnyCase] = "majority"
    on_split: Annotated[OnSplit, AnyCase] = "rule"
    rounds: int = Field(2, ge=2, le=5)

    @model_validator(mode="after")
    def _seats_differ(self) -> Self:
        [(name, count)] = Counter(seat.name for seat in self.council().seats).most_common(1)
        if count > 1:
            raise ValueError(f"two seats are called {name}")
        return self

    def council(self) -> Council:
        seats = tuple(entry.at(place) for place, entry in enumerate(self.seats, 1))
        needs = later_keys("council", self).union(*(later_keys("seat", s) for s in self.seats))
        fields = self.model_dump(exclude={"version", "seats"})
        return Council(**fields, seats=seats, needs=frozenset(needs))


def load_councils(folder: Path | None) -> list[Council]:
    """The built-in councils, with those in `folder` added or laid over them."""
    files = read_folder(_BUILT_IN, _CouncilFile, {})
    if folder:
        files |= read_folder(folder, _CouncilFile, files)
    return [file.council() for file in files.values()]
