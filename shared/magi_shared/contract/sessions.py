"""The sessions of people who have signed in with OpenID Connect."""

from datetime import datetime

from pydantic import Field

from magi_shared.contract.base import Frozen, now

LONGEST_HOURS = 7 * 24
"""A person's groups are read when they sign in, so they must not stay signed in for long."""


class Person(Frozen):
    owner: str = Field(description="Made from the issuer and the subject")
    issuer: str
    subject: str
    name: str = Field(description="Their address, or what else the provider calls them")
    groups: list[str]


class Session(Person):
    scopes: list[str] = Field(description="What their groups gave them when they signed in")
    created: datetime = Field(default_factory=now)
    expires: datetime
    revoked: datetime | None = None

    @property
    def in_force(self) -> bool:
        return not self.revoked and now() < self.expires


class StoredSession(Session):
    format: int = 1
    id: str
    """The owner, a dot, and the SHA-256 of the cookie."""
