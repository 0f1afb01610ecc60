"""A file that comes with a request."""

from datetime import datetime

from pydantic import Field

from magi_shared.contract.base import Frozen, now

MAX_ATTACHMENT_BYTES = 10 << 20
MAX_ATTACHED_BYTES = 20 << 20
"""For all of a request's. In base64 they must still fit a provider's limit of 32 MB."""


class Attached(Frozen):
    id: str
    name: str
    media_type: str = Field(description="As its content shows it to be")
    size: int
    sha256: str
    owner: str
    ts: datetime = Field(default_factory=now)
