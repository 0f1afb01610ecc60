"""Whether all of a case is still in JetStream."""

import time

from cachetools import LRUCache

from magi_shared.bus import subjects
from magi_shared.bus.archive import keys
from magi_shared.bus.log import Log


class Whereabouts:
    """It is if its claim is. What is remembered only saves requests."""

    def __init__(self, cases: Log, grace_s: float) -> None:
        self.new: LRUCache[str, bool] = LRUCache(4096)
        """Ids that this process has made, and has not yet tried to store."""
        self._cases, self._grace_s = cases, grace_s
        self._open_at: LRUCache[str, float] = LRUCache(4096)

    def saw(self, subject: str, asked_at: float) -> None:
        """Note that this subject had a case's latest state."""
        if subject == subjects.state(case_id := subjects.case_id_in(subject), "claim"):
            self._open_at[case_id] = asked_at

    async def is_whole(self, key: str) -> bool:
        if not (case_id := keys.case_of(key)):
            return False
        open_at = self._open_at.get(case_id)
        if case_id in self.new or (open_at and time.monotonic() - open_at < self._grace_s):
            return True
        return await self._cases.last(subjects.state(case_id, "claim")) is not None
