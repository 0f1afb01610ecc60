"""What waits for an answer: it is refused when its time is up, and unlisted once it is settled."""

from nats.aio.msg import Msg

from magi_shared.contract.base import now
from magi_shared.contract.events import ApprovalResponse, InputResponse, Reply
from magi_shared.contract.pending import Pending
from magi_shared.domain.case_state import Claim
from magi_shared.service.worker import RetryAfter
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus

_LOOK_AGAIN_S = 60
_FOR_A_LINKED_CASE_S = 2
"""It costs money while it runs, and is stopped when the case that waits for it has closed."""


class Expiry:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def watch(self, message: Msg) -> RetryAfter | None:
        """The timer is the entry itself, put off again and again."""
        pending, bus = Pending.model_validate_json(message.data), self._bus
        if pending.kind == "audit":
            return None
        await bus.log.require(message.metadata.sequence.stream)
        if await bus.pending.still_waits(pending):
            pause = _FOR_A_LINKED_CASE_S if pending.kind == "case" else _LOOK_AGAIN_S
            left = (pending.expires - now()).total_seconds() if pending.expires else pause
            if left > 0:
                return RetryAfter(min(left, pause))
            if pending.tool_use_id:
                await bus.cases.append_once(_lapse(pending))
            elif (waiting := await bus.cases.open_claim(pending.case_id)) and waiting[1].proposed:
                await bus.cases.rule(*waiting, waiting[1].proposed.expired())
                return RetryAfter(0.1)  # The entry goes once the case is seen to have closed.
        elif pending.kind == "case" and pending.linked_case_id:
            match await bus.cases.latest_state(pending.linked_case_id):
                case StoredState(_, Claim()):
                    await bus.cases.cancel(pending.linked_case_id)
        await bus.log.delete(message.metadata.sequence.stream)
        return None


def _lapse(pending: Pending) -> Reply:
    about = {"case_id": pending.case_id, "tool_use_id": pending.tool_use_id, "by": "(expiry)"}
    why = "Nobody answered in time"
    if pending.kind == "approval":
        denial = {"approval_id": pending.id, "approved": False, "reason": why}
        return ApprovalResponse.model_validate(about | denial)
    failure = {"input_id": pending.id, "output": why, "is_error": True}
    return InputResponse.model_validate(about | failure)
