"""Putting a job's rows to a council, as the one who ordered it and behind every gate."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from aiolimiter import AsyncLimiter
from cachetools import LRUCache

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.batch.scheduler import Stopped
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Problem, Refusal
from magi_shared.contract.jobs import JobRow
from magi_shared.contract.request import Request, to_request
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.stores.cases import StoredState

CANCELLED = Problem(code="cancelled", message="The job was cancelled")

_SHARE_OF_RATE = 0.9
_LOOK_AGAIN_S = 0.25


class Rates:
    """A key's jobs together leave a tenth of its rate to its gates."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._limiters: LRUCache[str, AsyncLimiter] = LRUCache(10_000)

    def of(self, caller: Caller) -> AsyncLimiter | None:
        if not (account := caller.account):
            return None
        per_minute = (caller.key and caller.key.rate_per_minute) or self._per_minute
        return self._limiters.setdefault(account, AsyncLimiter(max(1, _SHARE_OF_RATE * per_minute)))


@dataclass(frozen=True)
class Warrant:
    """Whose job it is, and whether it may go on."""

    service: CaseService
    job_id: str
    caller: Caller
    rate: AsyncLimiter | None

    async def check(self) -> None:
        if not self.service.api_keys.still_admits(self.caller):
            raise Stopped("unauthorized", "The job's key has been revoked, or has expired")
        if self.caller.session and not await retry_forever(self._is_signed_in):
            raise Stopped("unauthorized", "The job's owner is no longer signed in with its scopes")
        if await retry_forever(lambda: self.service.bus.jobs.stop_asked(self.job_id)):
            raise Stopped(CANCELLED.code, CANCELLED.message)

    async def _is_signed_in(self) -> bool:
        """In any browser, so that signing in again keeps a long job going."""
        present = await self.service.sessions.caller_for(self.caller.owner)
        return bool(present and (present.has("admin") or present.scopes >= self.caller.scopes))


@dataclass(frozen=True)
class JobAsker:
    warrant: Warrant
    fields: dict[str, Any]
    """Added to every request."""
    votes_only: bool = False
    """A case that waits for a person is then withdrawn."""
    candidate: Council | None = None

    async def await_turn(self) -> None:
        capacity, rate = self.warrant.service.admission.capacity, self.warrant.rate
        await self.warrant.check()
        while (rate and not rate.has_capacity()) or await retry_forever(capacity.is_crowded):
            await asyncio.sleep(_LOOK_AGAIN_S)
            await self.warrant.check()
        if rate:
            await rate.acquire()

    async def ask(self, request: dict[str, Any]) -> Result:
        cases, case_id = self.warrant.service.bus.cases, request["case_id"]
        # One that is stored is not sent again, since what is added to a request may have changed.
        if new := not await self.has(case_id):
            await self._submit(
                to_request(request | self.fields | {"background": True, "stream": False})
            )
        if not (result := await cases.until_closed(case_id, or_waiting=True, just_seen_open=new)):
            raise Refusal("not_found", f"Case {case_id} was deleted")
        if self.votes_only and result.status == "waiting":
            await retry_forever(lambda: cases.cancel(case_id))
        return result

    async def has(self, case_id: str) -> bool:
        match await retry_forever(lambda: self.warrant.service.bus.cases.latest_state(case_id)):
            case StoredState(_, Claim(owner=owner) | Outcome(owner=owner)):
                return owner == self.warrant.caller.owner
        return False

    async def keep(self, row: JobRow) -> None:
        await self.warrant.service.bus.jobs.put_row(self.warrant.job_id, "own", row)

    async def _submit(self, request: Request) -> None:
        """It counts against the rate once, however long it then waits for room."""
        service, caller = self.warrant.service, self.warrant.caller
        await self._patiently(lambda: service.use_quota(caller))
        await self._patiently(lambda: service.admit(caller, request, self.candidate))

    async def _patiently(self, step: Callable[[], Awaitable[object]]) -> None:
        while True:
            try:
                await retry_forever(step)
                return
            except Refusal as refusal:
                if not refusal.retry_after_s:
                    raise
                await asyncio.sleep(min(refusal.retry_after_s, 1))
                await self.warrant.check()
