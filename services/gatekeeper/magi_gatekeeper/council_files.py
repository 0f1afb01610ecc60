"""A council is a YAML file. This is its format."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from magi_shared.contract.ballots import BallotTerms
from magi_shared.contract.base import AnyCase, Strict
from magi_shared.contract.councils import MAX_SEATS, MEDIAN_NEEDS_ORDER, Council, PrecedentUse
from magi_shared.contract.later_keys import later_keys
from magi_shared.contract.model_spec import ModelName
from magi_shared.contract.oversight import Oversight
from magi_shared.contract.request import AgentName, CouncilName, OnSplit, Rule
from magi_shared.contract.seats import Seat, Stage
from magi_shared.yaml_files import read_folder

_BUILT_IN = Path(__file__).parent / "councils"
_MOST_REVIEWERS = 9


class _SeatEntry(Strict):
    agent: AgentName
    name: AgentName | None = None
    model: ModelName | None = None
    weight: float = Field(1, gt=0, le=1_000_000)
    veto: bool = False
    focus: str = Field("", max_length=4000)

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: object) -> object:
        if isinstance(given, dict):
            return {str(key).lower(): value for key, value in given.items()}
        return {"agent": given} if isinstance(given, str) else given

    def at(self, place: int) -> Seat:
        return Seat(
            **self.model_dump(exclude={"name", "focus"}), name=self.name or f"{self.agent}-{place}"
        )


class _StageEntry(Strict):
    seats: list[_SeatEntry] = Field(min_length=1, max_length=MAX_SEATS)
    approve_above: float | None = Field(None, ge=0, lt=1)

    @model_validator(mode="before")
    @classmethod
    def _from_its_seats(cls, given: object) -> object:
        if not isinstance(given, dict):
            return {"seats": given if isinstance(given, list) else [given]}
        return {str(key).lower(): value for key, value in given.items()}


class _CouncilFile(Strict, BallotTerms, Oversight):
    version: Literal[1] = 1
    name: CouncilName
    description: str = Field("", max_length=1000)
    seats: list[_SeatEntry] = []
    stages: list[_StageEntry] = []
    instructions: str = Field("", max_length=10_000)
    rule: Annotated[Rule, AnyCase] = "majority"
    on_split: Annotated[OnSplit, AnyCase] = "rule"
    rounds: int = Field(2, ge=2, le=5)
    overrule: bool = False
    findings: bool = False
    redact: tuple[Annotated[Literal["secrets"], AnyCase], ...] = ()
    precedents: PrecedentUse | None = None

    @model_validator(mode="after")
    def _uses_its_precedents(self) -> Self:
        if self.precedents and not (self.precedents.show or self.precedents.decide):
            raise ValueError("`precedents` takes `show`, such as 5, or `decide: true`")
        if self.precedents and self.findings:
            raise ValueError("a council with `findings: true` takes no `precedents`")
        return self

    @model_validator(mode="after")
    def _fits_a_review(self) -> Self:
        if not self.findings:
            if any(entry.focus for entry in self._entries):
                raise ValueError("a seat's `focus` is for a council with `findings: true`")
            return self
        counting = self.stages or self.terms() or (self.rule, self.on_split) != ("majority", "rule")
        if counting or any(entry.veto or entry.weight != 1 for entry in self.seats):
            raise ValueError("findings need a second voice, and take no other rule of counting")
        if not 2 <= len(self.seats) <= _MOST_REVIEWERS:
            raise ValueError(f"findings need 2 to {_MOST_REVIEWERS} seats")
        return self

    @model_validator(mode="after")
    def _makes_a_council(self) -> Self:
        if not 1 <= len(self._entries) <= MAX_SEATS:
            raise ValueError(
                f"give at least 1 seat and at most {MAX_SEATS}, in 'seats' or in 'stages'"
            )
        [(name, count)] = Counter(seat.name for seat in self.council().seats).most_common(1)
        if count > 1:
            raise ValueError(f"two seats are called {name}")
        if self.rule == "median" and not self.ordered:
            raise ValueError(MEDIAN_NEEDS_ORDER)
        if self.options and any(stage.approve_above is not None for stage in self.stages):
            raise ValueError("a choice approves nothing, so no stage can have `approve_above`")
        return self

    @property
    def _entries(self) -> list[_SeatEntry]:
        return self.seats or [entry for stage in self.stages for entry in stage.seats]

    def council(self) -> Council:
        seats = tuple(entry.at(place) for place, entry in enumerate(self._entries, 1))
        needs = later_keys("council", self).union(*(later_keys("seat", e) for e in self._entries))
        fields = self.model_dump(exclude={"version", "seats", "stages"})
        fields["focus"] = {
            s.name: e.focus for s, e in zip(seats, self._entries, strict=True) if e.focus
        }
        return Council(**fields, seats=seats, stages=self._stages(seats), needs=frozenset(needs))

    def _stages(self, seats: Sequence[Seat]) -> tuple[Stage, ...]:
        """Beside `seats`, the stages only name them, so a built-in council keeps its vetoes."""
        left, stages = list(seats), []
        for stage in self.stages:
            taken = [_take(left, entry) if self.seats else left.pop(0) for entry in stage.seats]
            names = tuple(seat.name for seat in taken)
            stages.append(Stage(seats=names, approve_above=stage.approve_above))
        if stages and left:
            raise ValueError(f"the seat {left[0].name} is in no stage")
        return tuple(stages)


def _take(left: list[Seat], entry: _SeatEntry) -> Seat:
    if entry.model_fields_set != {"agent"}:
        raise ValueError("this council has 'seats': describe them there, and name them in 'stages'")
    named = [s for s in left if s.name == entry.agent] or [
        s for s in left if s.agent == entry.agent
    ]
    if not named:
        raise ValueError(f"'stages' names {entry.agent}, and 'seats' has no such seat left")
    left.remove(named[0])
    return named[0]


def load_councils(folder: Path | None) -> list[Council]:
    """The built-in councils, with those in `folder` added or laid over them."""
    files = read_folder(_BUILT_IN, _CouncilFile, {})
    if folder:
        files |= read_folder(folder, _CouncilFile, files)
    return [file.council() for file in files.values()]
