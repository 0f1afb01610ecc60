"""Versions of a council that were sent over the API, one of which may stand in for its file."""

import hashlib
from datetime import datetime
from typing import Annotated

from pydantic import Field

from magi_shared.contract.base import Frozen, Strict, now
from magi_shared.contract.councils import Council

FORMAT = 1
FILE = 0
"""As the number of a version: the gatekeeper's own file, whatever that holds."""

MOST_CHARS = 128 * 1024

CouncilText = Annotated[str, Field(min_length=1, max_length=MOST_CHARS)]
"""A council's file, in YAML."""


def definition_sha256(council: Council) -> str:
    """Of what its file says. A ruling's hash covers the agents' prompts and models too."""
    said = council.model_dump_json(exclude={"needs", "notify"}, exclude_defaults=True)
    return hashlib.sha256(said.encode()).hexdigest()


class CouncilDraft(Strict):
    text: CouncilText = Field(description="A council's file, in YAML")
    note: str | None = Field(None, max_length=1000, description="What changed, and why")
    replaces: int | None = Field(None, ge=0, description="409 unless this version is in force")


class Rollback(Strict):
    version: int | None = Field(
        None, ge=0, description="0 is the file. By default, what the one in force replaced"
    )
    replaces: int | None = Field(None, ge=0, description="409 unless this version is in force")


class CouncilVersion(Frozen):
    format: int = FORMAT
    number: int = Field(description="From 1")
    text: str
    council: Council
    note: str | None = None
    replaced: int = Field(description="The version that was in force before it")
    by: str
    created: datetime = Field(default_factory=now)


class CouncilHistory(Frozen):
    name: str
    in_force: int = Field(description="The number of a version, or 0 for the file")
    text: str | None = Field(description="Of what is in force, to edit. Null if nothing is")
    file_text: str | None = Field(description="The same, of the gatekeeper's file")
    file_changed: bool = Field(description="Since the version in force took the file's place")
    has_policy: bool = Field(description="Any change to a prompt, a model or the rule voids it")
    versions: list[CouncilVersion] = Field(description="Newest first")
