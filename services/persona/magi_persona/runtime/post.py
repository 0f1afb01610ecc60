"""A seat on a case, as one worker holds it."""

from collections.abc import Callable
from dataclasses import dataclass

from magi_persona.transcript import Transcript
from magi_shared.bus.admission import Admission
from magi_shared.bus.connection import Bus
from magi_shared.contract.records import Claim
from magi_shared.models.calling import Line
from magi_shared.settings import Settings


@dataclass(frozen=True)
class Post:
    """What an agent and its sub-agents share."""

    bus: Bus
    admission: Admission
    settings: Settings
    claim: Claim
    transcript: Transcript
    line: Line
    window: Callable[[], int | None]
    approval_timeout_s: float
    stopping: Callable[[], bool]
