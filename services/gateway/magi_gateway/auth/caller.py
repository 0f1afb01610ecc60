"""Who is calling, and what they may do. Pure."""

from dataclasses import dataclass

from magi_shared.contract.errors import Refusal
from magi_shared.contract.keys import Key, Scope


@dataclass(frozen=True, eq=False)
class Caller:
    owner: str
    scopes: frozenset[str]
    key: Key | None = None

    def has(self, scope: Scope) -> bool:
        return scope in self.scopes or "admin" in self.scopes

    def require(self, scope: Scope) -> None:
        if not self.has(scope):
            raise Refusal("forbidden", f"This needs a key with the scope {scope}")

    def may_read(self, owner: str) -> bool:
        return owner == self.owner or self.has("read-all")

    def require_control_of(self, owner: str) -> None:
        """To cancel or delete what belongs to `owner`."""
        self.require("ask" if owner == self.owner else "admin")


ANONYMOUS = Caller("local", frozenset({"admin"}))
"""Anyone at all, for as long as there are no keys."""

OPERATOR = Caller("local", frozenset({"admin"}))
"""Whoever can read the data folder of `magi up`, and so could change anything in it."""

STRANGER = Caller("", frozenset())
"""A socket that has not yet shown a key."""
