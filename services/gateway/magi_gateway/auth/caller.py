"""Who is calling, and what they may do. Pure."""

from dataclasses import dataclass
from typing import Protocol

from magi_shared.contract.audit import Action
from magi_shared.contract.errors import Refusal
from magi_shared.contract.keys import Key, Scope
from magi_shared.contract.oversight import Approvers
from magi_shared.contract.pending import Pending
from magi_shared.contract.sessions import StoredSession


@dataclass(frozen=True, eq=False)
class Caller:
    owner: str
    scopes: frozenset[str]
    key: Key | None = None
    groups: frozenset[str] = frozenset()
    """In lower case."""
    name: str | None = None
    """What a person who has signed in is called, such as their address."""
    session: StoredSession | None = None

    @property
    def account(self) -> str | None:
        """What their rate and spend count against. Signing in again does not start them afresh."""
        return self.key.id if self.key else self.owner if self.session else None

    @property
    def person(self) -> str:
        """What their decisions are signed with."""
        return (
            f"{self.name} ({self.owner})" if self.name and self.name != self.owner else self.owner
        )

    def has(self, scope: Scope) -> bool:
        return scope in self.scopes or "admin" in self.scopes

    def require(self, scope: Scope) -> None:
        if not self.has(scope):
            raise Refusal("forbidden", self._lacking(scope))

    def _lacking(self, scope: Scope) -> str:
        if self.session:
            return f"This needs the scope {scope}, which none of your groups gives"
        return f"This needs a key with the scope {scope}"

    def may_read(self, owner: str) -> bool:
        return owner == self.owner or self.has("read-all")

    def why_not_decide(self, approvers: Approvers | None, requester: str) -> str | None:
        """None if they may. `approvers` binds an admin as it does anyone else."""
        if not self.has("approve"):
            return self._lacking("approve")
        if approvers and approvers.groups and self.groups.isdisjoint(approvers.groups):
            return f"Only someone in the group {' or '.join(approvers.groups)} may decide this"
        if approvers and approvers.not_requester and self.owner == requester:
            return "You asked for this, so someone else must decide it"
        return None

    def require_say_in(self, approvers: Approvers | None, requester: str) -> None:
        if objection := self.why_not_decide(approvers, requester):
            raise Refusal("forbidden", objection)

    def may_see(self, pending: Pending) -> bool:
        return self.may_read(pending.owner) or not self.why_not_decide(
            pending.approvers, pending.owner
        )

    def require_control_of(self, owner: str) -> None:
        """To cancel or delete what belongs to `owner`."""
        self.require("ask" if owner == self.owner else "admin")


class Note(Protocol):
    """Enters a change in the audit log."""

    async def __call__(self, caller: Caller, action: Action, **about: str) -> None: ...


ANONYMOUS = Caller("local", frozenset({"admin"}))
"""Anyone at all, for as long as there are no keys."""

OPERATOR = Caller("local", frozenset({"admin"}))
"""Whoever can read the data folder of `magi up`, and so could change anything in it."""

BOOTSTRAP = Caller("MAGI_BOOTSTRAP_KEY", frozenset())
"""Whoever set that variable, as the audit log names them."""

STRANGER = Caller("", frozenset())
"""A socket that has not yet shown a key."""
