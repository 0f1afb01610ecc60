"""A mark on a data folder that holds a calibration policy, or a council sent over the API.

A command that finds the folder busy works on a scratch store, which has neither. Where this
mark is, it waits for the folder instead.
"""

from pathlib import Path

from magi_shared.bus import subjects
from magi_shared.stores.connection import Bus
from magi_shared.stores.trust import policy_of

_FILE = "has-policy"


def is_marked(data_dir: Path) -> bool:
    return (data_dir / _FILE).exists()


async def keep_marked(bus: Bus, data_dir: Path) -> None:
    async def mark(_: object = None) -> None:
        (data_dir / _FILE).touch()

    for subject in (policy_of("*"), subjects.COUNCILS_IN_FORCE):
        await bus.nats.subscribe(subject, cb=mark)
    if await bus.policies.all() or (await bus.councils.in_force()).councils:
        await mark()
    else:
        (data_dir / _FILE).unlink(missing_ok=True)
