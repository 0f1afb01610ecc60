"""A seat's later deadline, once it has spent time in a queue that does not count against it."""

from datetime import datetime

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.base import Frozen


class _Extension(Frozen):
    deadline: datetime


class DeadlineExtensions:
    def __init__(self, work: Log) -> None:
        self._work = work

    async def grant(self, case_id: str, seat: str, round: int, deadline: datetime) -> None:
        data = _Extension(deadline=deadline).model_dump_json().encode()
        await self._work.add(_subject(case_id, seat, round), data)

    async def latest(self, case_id: str, seat: str, round: int) -> datetime | None:
        entry = await self._work.last(_subject(case_id, seat, round))
        return _Extension.model_validate_json(entry.data).deadline if entry else None


def _subject(case_id: str, seat: str, round: int) -> str:
    return subjects.work(case_id, f"deadline.{seat}.{round}")
