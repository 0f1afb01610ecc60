"""Noticing that the data folder's log has lost its end, as it can in a power cut.

NATS carries on from what is left, and tells no client. So the ids of the latest cases to close
are noted beside it, and looked for at the next start.
"""

import asyncio
import sys
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from nats.aio.msg import Msg

from magi_shared.bus import subjects
from magi_shared.bus.archive.storage import ArchiveFault
from magi_shared.bus.faults import BUS_FAULTS, until_heard
from magi_shared.contract.request import is_id
from magi_shared.jobs import cancel
from magi_shared.stores.connection import Bus

REPORT = "lost-cases.txt"

_NOTED = "last-closed"
_MOST_NOTED, _MOST_SHOWN = 2000, 5
_NOTE_EVERY_S = 1


@asynccontextmanager
async def watching(bus: Bus, data_dir: Path) -> AsyncIterator[None]:
    noted = _read(data_dir)
    if lost := await _lost_among(bus, noted):
        _report(data_dir, lost)
    latest = deque(noted[: len(noted) - len(lost)], _MOST_NOTED)

    async def hear(message: Msg) -> None:
        latest.append(subjects.case_id_in(message.subject))

    def note() -> None:
        nonlocal noted
        if noted != [*latest]:
            with suppress(OSError):
                unfinished = data_dir / f"{_NOTED}.part"
                unfinished.write_text("\n".join(latest))
                unfinished.replace(data_dir / _NOTED)
                noted = [*latest]

    async def keep_noting() -> None:
        while True:
            note()
            await asyncio.sleep(_NOTE_EVERY_S)

    await bus.nats.subscribe(subjects.live("*", "closed"), cb=hear)
    noting = asyncio.create_task(keep_noting())
    try:
        yield
    finally:
        await cancel(noting)
        with suppress(*BUS_FAULTS):
            await until_heard(bus.nats, 1)
        note()


def _read(data_dir: Path) -> list[str]:
    with suppress(OSError):
        return [*filter(is_id, (data_dir / _NOTED).read_text(errors="replace").split())]
    return []


async def _lost_among(bus: Bus, noted: Sequence[str]) -> list[str]:
    """It is the end that goes, so the search stops at the newest case that is whole or deleted."""
    lost: list[str] = []
    with suppress(ArchiveFault):  # It may have moved, and MAGI must start all the same.
        for case_id in reversed(noted):
            if await bus.cases.closed_at(case_id):
                break
            if await bus.log.last(subjects.state(case_id, "deleted")):
                break
            lost.insert(0, case_id)
    return lost


def _report(data_dir: Path, lost: Sequence[str]) -> None:
    with suppress(OSError), (data_dir / REPORT).open("a") as report:
        report.writelines(f"{case_id}\n" for case_id in lost)
    count = f"{'at least ' if len(lost) == _MOST_NOTED else ''}{len(lost)} closed case"
    shown = ", ".join([*lost[:_MOST_SHOWN], *(["…"] if lost[_MOST_SHOWN:] else [])])
    print(
        f"magi: The case log has lost {count}{'s' if lost[1:] else ''}: {shown}. A power cut, a "
        f"damaged file or an older backup can do this. The ids are in {data_dir / REPORT}",
        file=sys.stderr,
    )
