"""API keys, and what they allow."""

import hashlib
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from magi_shared.contract.base import AnyCase, Frozen, Strict, now
from magi_shared.contract.later_keys import unset
from magi_shared.contract.oversight import Group, Seconds
from magi_shared.contract.request import Id

Scope = Literal["ask", "read-all", "approve", "admin"]


def _hyphenated(word: object) -> object:
    return word.replace("_", "-").replace(" ", "-") if isinstance(word, str) else word


TypedScope = Annotated[Scope, BeforeValidator(_hyphenated), AnyCase]


class KeyRequest(Strict):
    owner: Id = Field(description="Keys with the same owner share their cases and conversations")
    scopes: list[TypedScope] = Field(["ask"], min_length=1)
    groups: list[Group] = Field([], max_length=50, description="As `approvers` names them")
    expires_in: Seconds | None = Field(None, description="Such as `30d`. Else it never expires")
    rate_per_minute: int | None = Field(None, ge=1, description="Else MAGI_RATE_PER_MINUTE")
    daily_usd: float | None = Field(None, gt=0, description="Else MAGI_DAILY_USD")


class Key(Frozen):
    id: str
    owner: str
    scopes: list[str]
    rate_per_minute: int | None = None
    daily_usd: float | None = None
    created: datetime = Field(default_factory=now)
    revoked: datetime | None = None
    groups: list[str] = Field([], exclude_if=unset)
    expires: datetime | None = Field(None, exclude_if=unset)

    @property
    def in_force(self) -> bool:
        return not self.revoked and not (self.expires and self.expires <= now())


class NewKey(Key):
    key: str = Field(description="The secret. It is shown only this once")


class StoredKey(Key):
    sha256: str


def fingerprint(secret: str) -> str:
    """A fast hash will do: a key is long and random, unlike a password."""
    return hashlib.sha256(secret.encode()).hexdigest()
