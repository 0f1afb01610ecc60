"""Who may decide what waits for a person, who is told of it, and how long it may wait."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, StrictBool, StringConstraints

from magi_shared.contract.base import AnyCase, Strict, now
from magi_shared.contract.errors import quote
from magi_shared.contract.later_keys import unset

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_UNIT = r"(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)"
_PART = re.compile(rf"\s*(\d{{1,9}}(?:\.\d+)?)\s*{_UNIT}(?![a-z])\s*")


def seconds_in(typed: object) -> object:
    """Text such as `90s`, `1h30m` or `2 days`. A number is in seconds already."""
    if not isinstance(typed, str):
        return typed
    if not typed or _PART.sub("", typed.lower()):
        raise ValueError(f"{quote(typed)} is not a length of time, such as 30m, 24h or 7d")
    return sum(float(count) * _SECONDS[unit[0]] for count, unit in _PART.findall(typed.lower()))


def _listed(given: object) -> object:
    return [given] if isinstance(given, str) else given


Seconds = Annotated[
    float,
    BeforeValidator(seconds_in, json_schema_input_type=float | str),
    Field(gt=0, le=366 * 86_400),
]
Group = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^[^\x00-\x1f\x7f]{1,200}$"),
]
"""Its letter case does not matter."""
_Address = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"^[^\s@,;<>]+@[^\s@,;<>]+$")
]
_Channel = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\S{1,100}$")]


class Approvers(Strict):
    groups: Annotated[tuple[Group, ...], BeforeValidator(_listed)] = Field(
        (), max_length=50, description="A person must be in one of these, if any are named"
    )
    count: int = Field(1, ge=1, le=20, description="How many people must approve")
    not_requester: StrictBool = Field(False, description="Whoever asked may not decide")


class Notify(Strict):
    slack: _Channel | None = None
    mail: Annotated[tuple[_Address, ...], BeforeValidator(_listed)] = Field((), max_length=50)
    channels: Annotated[tuple[_Channel, ...], BeforeValidator(_listed)] = Field(
        (), max_length=20, description="Other channels, by the names that the operator gave them"
    )
    remind: Seconds | None = Field(None, description="Tell them again this often")


class Expires(Strict):
    after: Seconds
    then: Annotated[Literal["reject"], AnyCase] = Field(
        "reject", description="Expiry never approves"
    )

    def from_now(self) -> datetime:
        return now() + timedelta(seconds=self.after)


class Oversight(BaseModel):
    """The keys of a council's file, and of an agent's, that govern what waits for a person."""

    approvers: Approvers | None = Field(None, exclude_if=unset)
    notify: Notify | None = Field(None, exclude_if=unset)
    expires: Expires | None = Field(None, exclude_if=unset)

    def oversight(self) -> dict[str, Any]:
        """Those that are used."""
        return {key: value for key in Oversight.model_fields if (value := getattr(self, key))}
