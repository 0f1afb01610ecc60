"""A seat on a case, as one worker holds it."""

from collections.abc import Callable
from dataclasses import dataclass

from magi_persona.runtime.seat_writer import SeatWriter
from magi_shared.admission.admission import Admission
from magi_shared.contract.oversight import Oversight
from magi_shared.domain.case_state import Claim
from magi_shared.models.model_caller import ModelCaller
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


@dataclass(frozen=True)
class SeatContext:
    """What an agent and its sub-agents share."""

    bus: Bus
    admission: Admission
    settings: Settings
    claim: Claim
    writer: SeatWriter
    caller: ModelCaller
    window: Callable[[], int | None]
    approval_timeout_s: float
    oversight: Oversight
    """The agent's own, over that of the council on which it sits."""
    stopping: Callable[[], bool]
