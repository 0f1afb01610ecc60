"""What every message has in common."""

from datetime import UTC, datetime

from pydantic import BaseModel, BeforeValidator, ConfigDict

AnyCase = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
"""Marks a keyword that may be typed in any letter case."""


class Frozen(BaseModel):
    """An immutable message. Unknown fields are ignored, so that the contract can grow."""

    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Strict(BaseModel):
    """Input from a user. Unknown fields are refused: a misspelling must not weaken a gate."""

    model_config = ConfigDict(frozen=True, extra="forbid")


def now() -> datetime:
    return datetime.now(UTC)
