"""What a request for a code review is stored with: its part size, deadline and first round."""

from magi_shared.domain import local_speed
from magi_shared.domain.case_state import Claim
from magi_shared.domain.review.progress import begin
from magi_shared.stores.connection import Bus

_ROUND_S = 600
_SLOW_PART_SIZE = 12_000


async def with_review_begun(claim: Claim, bus: Bus, slow_seats: int) -> Claim:
    """Each round has the whole deadline, and a slow model reads smaller parts."""
    request = claim.request
    assert request
    assert request.review
    attached = await bus.attachments.owned(request.attachments[0], claim.owner)
    options, seconds = request.review, float(_ROUND_S)
    if slow_seats and "part_size" not in options.model_fields_set:
        options = options.model_copy(update={"part_size": _SLOW_PART_SIZE})
    if "deadline_s" in request.model_fields_set:
        seconds = request.deadline_s
    elif slow_seats:
        seconds += local_speed.deadline_s(min(attached.size, 2 * options.part_size), slow_seats)
    request = request.model_copy(update={"review": options, "deadline_s": seconds})
    change, parts = await bus.changes.of(request)
    progress = begin(change, len(parts), options.fail_on, [seat.name for seat in claim.seats])
    return claim.amended(request=request, review=progress)
