"""Leaving no deletion half done when the data folder's server stops."""

from contextlib import suppress

from nats.js.errors import NotFoundError

from magi_shared.bus import subjects
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.bus.log import Log
from magi_shared.bus.streams import CASES
from magi_shared.domain.case_state import Tombstone
from magi_shared.stores.connection import Bus

_QUEUE = "judge-tombstones"


async def finish(bus: Bus) -> None:
    """The judge does this as it runs, but it may have been stopped first, or never started."""
    with suppress(*BUS_FAULTS):
        await _erase_the_rest(bus)
        if bus.archive:
            from magi_judge.housekeeping.archiving import Archiving

            await Archiving(bus, bus.archive).hurry()


async def _erase_the_rest(bus: Bus) -> None:
    after = 0
    with suppress(NotFoundError):
        queue = await bus.js.consumer_info(CASES, _QUEUE)
        if not (queue.num_pending or queue.num_ack_pending):
            return
        after = queue.ack_floor.stream_seq if queue.ack_floor else 0
    # Not through the archive: a tombstone stays in JetStream until the judge is done with it.
    recent = {
        subjects.state(subjects.case_id_in(entry.subject), "outcome"): entry
        async for entry in Log(bus.rpc).read(subjects.state("*", "deleted"), after)
    }
    for outcome in await bus.log.those_stored([*recent]):
        entry = recent[outcome]
        await bus.cases.erase(Tombstone.model_validate_json(entry.data), entry.seq)
