"""The list of what is waited for. It is only an index: the case's own log has the last word."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from magi_shared.bus import subjects
from magi_shared.bus.log import Entry, Log
from magi_shared.contract.base import now
from magi_shared.contract.pending import FOR_PEOPLE, Pending, split_id
from magi_shared.contract.result import Wait
from magi_shared.domain.case_state import Claim
from magi_shared.domain.waiting import Listed, of_pending
from magi_shared.stores.cases import Cases, StoredState

_AT_ONCE = 32


class StoredPending(NamedTuple):
    seq: int
    pending: Pending


class PendingList:
    def __init__(self, log: Log, cases: Cases) -> None:
        self._log, self._cases = log, cases
        self._listed: dict[tuple[int, str], Listed | None] = {}
        self._listing = asyncio.Lock()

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

    async def listed(self) -> list[Listed]:
        """All that waits for people, in no order. Each one's case is read only the first time."""
        async with self._listing:
            entries = [entry async for entry in self._log.read(subjects.pending("*", "*"))]
            unread = [entry for entry in entries if _key(entry) not in self._listed]
            for start in range(0, len(unread), _AT_ONCE):
                await asyncio.gather(*map(self._describe, unread[start : start + _AT_ONCE]))
            self._listed = {key: self._listed[key] for key in map(_key, entries)}
            posted = [each for each in self._listed.values() if each]
        endings = {each.item.id: _endings(each.item) for each in posted}
        ended = await self._log.those_stored([one for all in endings.values() for one in all])
        moment = now()
        in_time = (each for each in posted if not each.item.expires or each.item.expires > moment)
        return [each for each in in_time if ended.isdisjoint(endings[each.item.id])]

    async def _describe(self, entry: Entry) -> None:
        pending = Pending.model_validate_json(entry.data)
        claim = pending.kind in FOR_PEOPLE and await self._cases.last_claim(pending.case_id)
        self._listed[_key(entry)] = of_pending(pending, claim) if claim else None

    async def still_waits(self, pending: Pending) -> bool:
        if pending.kind == "audit":
            return True
        match await self._cases.latest_state(pending.case_id):
            case StoredState(_, Claim()) if pending.tool_use_id:
                return not await self._cases.reply(pending.case_id, pending.token)
            case StoredState(_, Claim(waiting=Wait(reason=reason))):
                return reason == pending.kind
        return False


def _key(entry: Entry) -> tuple[int, str]:
    """A stream that has been restored may give a sequence to another entry."""
    return entry.seq, entry.subject


def _endings(pending: Pending) -> list[str]:
    """An entry on any of these ends the wait. An audit is over only when it is unlisted."""
    if pending.kind == "audit":
        return []
    reply = [subjects.cue(pending.case_id, f"reply.{pending.token}")] if pending.tool_use_id else []
    return [subjects.state(pending.case_id, "outcome"), *reply]
