"""The audit log: who did what, with none of a case's text, chained by hash."""

import hashlib
import json
from datetime import datetime
from typing import Literal

from pydantic import ConfigDict, Field

from magi_shared.contract.base import Frozen, now
from magi_shared.contract.history import Form

FORMAT = 1

Action = Literal[
    "precedents_added", "precedent_removed",
    "asked", "approved", "denied", "chose", "overruled", "deleted",
    "key_created", "key_revoked", "policy_set", "policy_removed",
    "council_set", "council_rolled_back",
    "signed_in", "sessions_revoked",
]  # fmt: skip


class Deed(Frozen):
    """One thing that somebody did."""

    ts: datetime = Field(default_factory=now)
    action: str = Field(description="asked, approved, denied, chose, overruled, deleted, and more")
    by: str
    case_id: str | None = None
    about: dict[str, str] = Field({}, description="Such as the council, the approval or the key")


class AuditEntry(Deed):
    # A later release's fields are kept, since they count in the hash.
    model_config = ConfigDict(extra="allow")

    format: int = FORMAT
    seq: int = Field(0, description="Its place, from 1")
    log_seq: int = Field(description="How far the case log had been read")
    previous: str = Field(description="The `sha256` of the entry before, or empty for the first")
    sha256: str = ""

    def digest(self) -> str:
        """Of its other fields but `seq`, as compact ASCII JSON with the keys sorted."""
        fields = self.model_dump(mode="json", exclude={"seq", "sha256"})
        written = json.dumps(fields, sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(written.encode()).hexdigest()


class AuditFilters(Form):
    action: Action | None = None
    by: str | None = Field(None, max_length=300, description="Any part of the person's name")
    case_id: str | None = Field(None, max_length=64)
    before: int | None = Field(None, ge=1, lt=2**63, description="The `next_before` of a page")
    limit: int = Field(100, ge=1, le=1000)

    def admit(self, entry: AuditEntry) -> bool:
        exact = self.action in (None, entry.action) and self.case_id in (None, entry.case_id)
        return exact and (self.by or "").casefold() in entry.by.casefold()


class AuditPage(Frozen):
    entries: list[AuditEntry] = Field(description="Newest first")
    next_before: int | None = Field(description="A page may be short, or empty, and have a next")
    total: int = Field(description="How many entries have ever been written")
