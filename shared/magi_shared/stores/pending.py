"""The list of what is waited for. It is only an index: the case's own log has the last word."""

from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.pending import Pending, split_id
from magi_shared.contract.result import Wait
from magi_shared.domain.case_state import Claim
from magi_shared.stores.cases import Cases, StoredState


class StoredPending(NamedTuple):
    seq: int
    pending: Pending


class PendingList:
    def __init__(self, log: Log, cases: Cases) -> None:
        self._log, self._cases = log, cases

    async def post(self, pending: Pending) -> None:
        subject = subjects.pending(pending.case_id, pending.token)
        await self._log.append(subject, pending.model_dump_json().encode())

    async def find(self, pending_id: str) -> StoredPending | None:
        parts = split_id(pending_id)
        entry = await self._log.last(subjects.pending(*parts)) if parts else None
        return StoredPending(entry.seq, Pending.model_validate_json(entry.data)) if entry else None

    async def drop(self, pending_id: str) -> None:
        if posted := await self.find(pending_id):
            await self._log.delete(posted.seq)

    async def waiting(
        self, case_id: str = "*", after: int = 0, wanted: Callable[[Pending], bool] = bool
    ) -> AsyncIterator[StoredPending]:
        """Oldest first."""
        async for entry in self._log.read(subjects.pending(case_id, "*"), after):
            pending = Pending.model_validate_json(entry.data)
            if wanted(pending) and await self.still_waits(pending):
                yield StoredPending(entry.seq, pending)

    async def still_waits(self, pending: Pending) -> bool:
        if pending.kind == "audit":
            return True
        match await self._cases.latest_state(pending.case_id):
            case StoredState(_, Claim()) if pending.tool_use_id:
                return not await self._cases.reply(pending.case_id, pending.token)
            case StoredState(_, Claim(waiting=Wait(reason=reason))):
                return reason == pending.kind
        return False
