"""What the seats are asked to fill in: yes or no, a choice among options, or a rubric."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StringConstraints,
    model_validator,
)
from pydantic_core import to_json

from magi_shared.contract.base import Strict
from magi_shared.contract.errors import quote
from magi_shared.contract.later_keys import unset

MAX_OPTIONS, MAX_CRITERIA = 200, 20
_MAX_BYTES = 64 * 1024
_RANGE = re.compile(r"\s*(\d+)\s*(?:-|–|\.\.|to)\s*(\d+)\s*")


def folded(name: str) -> str:
    """Names are the same whatever their letter case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_name(names: Iterable[str], typed: str) -> str | None:
    return next((name for name in names if folded(name) == folded(typed)), None)


def _one_line(name: str) -> str:
    if any(unicodedata.category(character) in ("Cc", "Zl", "Zp") for character in name):
        raise ValueError("must be one line of text")
    return name


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=80),
    AfterValidator(_one_line),
]


class _Named(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name
    description: str = Field("", max_length=2000)

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: object) -> object:
        match given:
            case dict() if len(given) == 1 and str(*given).lower() != "name":
                return _entries(given)[0]  # As `- P1: Customers cannot pay` in YAML.
            case dict():
                fields = {str(key).lower(): value for key, value in given.items()}
                # In YAML, a `description:` with nothing after it is null.
                return {k: v for k, v in fields.items() if (k, v) != ("description", None)}
        return {"name": given} if isinstance(given, str | int | float) else given


class Option(_Named):
    """One of the answers to choose from."""


def _scale(given: object) -> object:
    if isinstance(given, str) and (ends := _RANGE.fullmatch(given)):
        return ends.groups()
    return (1, given) if isinstance(given, int | str) else given


class Criterion(_Named):
    """One line of a rubric."""

    scale: Annotated[
        tuple[int, int], BeforeValidator(_scale, json_schema_input_type=tuple[int, int] | int | str)
    ] = Field((1, 5), description="The worst score and the best. A lone number means from 1")
    weight: float = Field(1, gt=0, le=1_000_000)

    @model_validator(mode="after")
    def _scale_rises(self) -> Self:
        if not 0 <= self.scale[0] < self.scale[1] <= 100:
            raise ValueError(
                "the scale must rise from the worst score to the best, within 0 to 100"
            )
        return self


def _entries(given: Any) -> Any:
    """A map from names to descriptions, or to the other keys, stands for a list."""
    if not isinstance(given, dict):
        return given
    return [
        {"name": name} | (rest if isinstance(rest, dict) else {"description": rest or ""})
        for name, rest in given.items()
    ]


def _as_typed(entry: type[_Named]) -> BeforeValidator:
    typed = list[entry | str] | dict[str, str | dict[str, Any]]  # type: ignore[valid-type]
    return BeforeValidator(_entries, json_schema_input_type=typed)


class BallotTerms(BaseModel):
    """The keys that choose the kind of ballot. With none of them, it is yes or no."""

    options: Annotated[tuple[Option, ...], _as_typed(Option)] = Field(
        (), max_length=MAX_OPTIONS, exclude_if=unset, description="Makes it a choice among these"
    )
    ordered: StrictBool = Field(False, exclude_if=unset, description="The options form a scale")
    rubric: Annotated[tuple[Criterion, ...], _as_typed(Criterion)] = Field(
        (), max_length=MAX_CRITERIA, exclude_if=unset, description="Has each criterion scored"
    )
    pass_mark: float | None = Field(
        None, gt=0, le=1, strict=True, exclude_if=unset, description="For a rubric's score"
    )

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.options and self.rubric:
            raise ValueError("give `options` or a `rubric`, and not both")
        if not self.rubric and len(self.options) < 2:
            if self.options or "options" in self.model_fields_set:
                raise ValueError(f"a choice takes 2 to {MAX_OPTIONS} options")
            if "rubric" in self.model_fields_set:
                raise ValueError(f"a rubric takes 1 to {MAX_CRITERIA} criteria")
        if self.ordered and not self.options:
            raise ValueError("`ordered` is for `options`")
        if bool(self.rubric) != bool(self.pass_mark):
            raise ValueError("a `rubric` and its `pass_mark`, from 0 to 1, go together")
        if entries := (*self.options, *self.rubric):
            _check_entries(entries)
        return self

    @property
    def option_names(self) -> list[str]:
        return [option.name for option in self.options]

    def terms(self) -> dict[str, Any]:
        """Those that are used."""
        return {key: value for key in BallotTerms.model_fields if (value := getattr(self, key))}


class RubricFile(Strict, BallotTerms):
    """What `--rubric` names."""

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if not self.rubric:
            raise ValueError("it has no `rubric`")
        return self


def _check_entries(entries: tuple[_Named, ...]) -> None:
    names = Counter(folded(entry.name) for entry in entries)
    [(name, count)] = names.most_common(1)
    if count > 1:
        raise ValueError(f"{quote(name)} is named twice")
    if "abstain" in names:
        raise ValueError("'abstain' cannot be a name: it stands for a seat that failed")
    if len(to_json(entries)) > _MAX_BYTES:
        raise ValueError("the names and descriptions are over the limit of 64 KiB")
