"""An upload that no case has taken up within a day is thrown away."""

from nats.aio.msg import Msg

from magi_shared.bus.streams import WORK
from magi_shared.contract.attachments import Attached
from magi_shared.contract.base import now
from magi_shared.service.worker import Queue, RetryAfter
from magi_shared.stores.attachments import KEEP_S, UPLOADS
from magi_shared.stores.connection import Bus


def unused_uploads(bus: Bus) -> Queue:
    async def sweep(message: Msg) -> RetryAfter | None:
        # Its latest upload counts, and not this one.
        if latest := await bus.attachments.find(Attached.model_validate_json(message.data).id):
            if (left := KEEP_S - (now() - latest.ts).total_seconds()) > 0:
                return RetryAfter(left)
            await bus.attachments.drop_if_unused(latest.id)
        return None

    return Queue("judge-uploads", UPLOADS, sweep, slots=2, stream=WORK)
