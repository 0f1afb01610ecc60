"""The time that a piece of work has left."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from magi_shared.contract.base import now


class Clock:
    """For background work, it stands still while any of the work's calls is queued."""

    def __init__(self, deadline: datetime, *, background: bool = False) -> None:
        self.background = background
        self._deadline = deadline
        self._queued, self._stopped_at = 0, deadline

    @property
    def deadline(self) -> datetime:
        return self._deadline + (now() - self._stopped_at) if self._queued else self._deadline

    @property
    def seconds_left(self) -> float:
        return (self.deadline - now()).total_seconds()

    @contextmanager
    def queued(self) -> Iterator[None]:
        self._count(+1)
        try:
            yield
        finally:
            self._count(-1)

    def _count(self, change: int) -> None:
        if self.background:
            self._deadline, self._stopped_at = self.deadline, now()
            self._queued += change
