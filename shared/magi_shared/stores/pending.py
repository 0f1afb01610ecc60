"""The list of what is waited for. It is only an index: the case's own log has the last word."""

from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.pending import Pending, split_id
from magi_shared.contract.result import Wait
from magi_shared.domain.case_state import Claim
from magi_shared.stores.cases import Cases, Filed


class Posted(NamedTuple):
    seq: int
    pending: Pending


class PendingList:
    def __init__(self, log: Log, cases: Cases) -> None:
        self._log, self._cases = log, cases

    async def post(self, pending: Pending) -> None:
        subject = subjects.pending(pending.case_id, pending.token)
        await self._log.append(subject, pending.model_dump_json().encode())

    async def find(self, pending_id: str) -> Posted | None:
        parts = split_id(pending_id)
        entry = await self._log.last(subjects.pending(*parts)) if parts else None
        return Posted(entry.seq, Pending.model_validate_json(entry.data)) if entry else None

    async def drop(self, pending_id: str) -> None:
        if posted := await self.find(pending_id):
            await self._log.delete(posted.seq)

    async def waiting(
        self, case_id: str = "*", after: int = 0, wanted: Callable[[Pending], bool] = bool
    ) -> AsyncIterator[Posted]:
        """Oldest first."""
        async for entry in self._log.read(subjects.pending(case_id, "*"), after):
            pending = Pending.model_validate_json(entry.data)
            if wanted(pending) and await self.still_waits(pending):
                yield Posted(entry.seq, pending)

    async def still_waits(self, pending: Pending) -> bool:
        if pending.kind == "audit":
            return True
        match await self._cases.standing(pending.case_id):
            case Filed(_, Claim()) if pending.tool_use_id:
                return not await self._cases.reply(pending.case_id, pending.token)
            case Filed(_, Claim(waiting=Wait(reason=reason))):
                return reason == pending.kind
        return False
