"""What a caller can do, whichever wire format it came in."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from magi_gateway.auth.api_keys import ApiKeys
from magi_gateway.auth.caller import Caller
from magi_gateway.auth.quotas import Quotas
from magi_gateway.auth.sessions import Sessions
from magi_gateway.streaming.log_reader import LogReader
from magi_gateway.streaming.subscription import Ending, Subscription
from magi_shared import telemetry
from magi_shared.admission.admission import Admission, Admitted
from magi_shared.contract.attachments import MAX_ATTACHMENT_BYTES, Attached
from magi_shared.contract.audit import Action, Deed
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.pending import FOR_PEOPLE
from magi_shared.contract.request import Request, is_id
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.models.material import Unreadable, media_type_of
from magi_shared.settings import Settings
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus

if TYPE_CHECKING:
    from magi_gateway.auth.sign_in import SignIn

T = TypeVar("T")

_SESSION_CHECK_S = 0.5


class CaseService:
    demo = False
    subscription_kind: Callable[[LogReader, Caller, int], Subscription] = Subscription

    def __init__(self, bus: Bus, settings: Settings, operator_key: str | None) -> None:
        self.bus, self.settings = bus, settings
        self.log_reader = LogReader(bus)
        self.api_keys = ApiKeys(bus.js, operator_key, self._end_revoked_streams, self.note)
        self.sessions = Sessions(bus.js, settings, self.note)
        self.sign_in: SignIn | None = None
        self.admission = Admission(bus, settings)
        self._quotas = Quotas(bus.spending, settings)
        self._subscriptions: set[Subscription] = set()
        self._emptied = asyncio.Event()
        self._closing = False

    async def ask(self, caller: Caller, request: Request) -> Admitted:
        caller.require("ask")
        if not self.bus.nats.is_connected:
            raise Refusal("unavailable", "The gateway has no connection to NATS", retry_after_s=1)
        try:
            await self.use_quota(caller)
        except Refusal:
            # Asking again for a stored case costs nothing, and is how a client resumes.
            if not (request.case_id and await self.bus.cases.latest_state(request.case_id)):
                raise
        return await self.admit(caller, request)

    async def admit(
        self, caller: Caller, request: Request, candidate: Council | None = None
    ) -> Admitted:
        """For a request that has been counted against the caller's rate."""
        caller.require("ask")
        cap = self._quotas.daily_usd(caller)
        return await self.admission.admit(
            request, caller.owner, caller.account, daily_usd=cap, candidate=candidate
        )

    async def attach(self, caller: Caller, name: str, data: bytes) -> Attached:
        caller.require("ask")
        if len(data) > MAX_ATTACHMENT_BYTES:
            raise Refusal("too_large", f"{quote(name)} is over the limit of 10 MiB")
        if not data.strip():
            raise Refusal("invalid_request", f"{quote(name)} is empty")
        await self.use_quota(caller)
        await self.admission.capacity.check_room()
        try:
            kind = media_type_of(name, data)
        except Unreadable as fault:
            raise Refusal("invalid_request", f"MAGI {fault}") from None
        return await self.bus.attachments.put(caller.owner, name[:255], kind, data)

    async def use_quota(self, caller: Caller) -> None:
        """Count a request against the caller's rate and daily spend."""
        await self._quotas.use_quota(caller)

    async def find(
        self, caller: Caller, case_id: str, *, to_decide: bool = False
    ) -> tuple[int, Claim | Outcome]:
        async def read() -> tuple[int, Claim | Outcome] | None:
            match await self.bus.cases.latest_state(case_id):
                case StoredState(seq, Claim() | Outcome() as state):
                    if caller.may_read(state.owner) or (
                        caller.has("approve")
                        and (to_decide or await self._has_say_in(caller, state))
                    ):
                        return seq, state
            return None

        if is_id(case_id) and (found := await self.look_for(read)):
            return found
        raise Refusal("not_found", f"There is no case {quote(case_id)}")

    async def look_for(self, read: Callable[[], Awaitable[T | None]]) -> T | None:
        """A leader that is cut off answers for some seconds, and lacks what was stored since."""
        if (found := await read()) or self.settings.nats_replicas == 1:
            return found
        await self.bus.log.require_quorum()
        return await read()

    async def _has_say_in(self, caller: Caller, state: Claim | Outcome) -> bool:
        """They have had one, or may decide what waits in it, or what a council left to them."""
        if await self.bus.signatures.is_decider(state.case_id, caller.owner):
            return True
        for case_id in [state.case_id, *([state.parent.case_id] if state.parent else [])]:
            async for _, pending in self.bus.pending.waiting(case_id, wanted=caller.may_see):
                concerned = pending.case_id, pending.linked_case_id
                if pending.kind in FOR_PEOPLE and state.case_id in concerned:
                    return True
        return False

    async def attachment(self, caller: Caller, attachment_id: str) -> Attached:
        """Another owner's can be read only through a case that holds it."""
        attached = await self.bus.attachments.find(attachment_id)
        if attached and caller.may_read(attached.owner):
            return attached
        if attached and caller.has("approve"):
            for case_id in reversed(await self.bus.attachments.holders(attached.id)):
                match await self.bus.cases.latest_state(case_id):
                    case StoredState(_, Claim() | Outcome() as state):
                        if state.owner == attached.owner and await self._has_say_in(caller, state):
                            return attached
        raise Refusal("not_found", f"There is no attachment {quote(attachment_id)}")

    async def note(self, caller: Caller, action: Action, **about: str) -> None:
        """Enter a change in the audit log, before it is made."""
        await self.bus.audit.add(Deed(action=action, by=caller.person, about=about))

    async def result(self, caller: Caller, case_id: str) -> Result:
        _, state = await self.find(caller, case_id)
        return await self.bus.cases.result(state)

    async def closed_at(self, caller: Caller, case_id: str) -> int | None:
        _, state = await self.find(caller, case_id)
        return await self.bus.cases.closed_at(case_id) if isinstance(state, Outcome) else None

    async def cancel(self, caller: Caller, case_id: str) -> Result:
        _, state = await self.find(caller, case_id)
        caller.require_control_of(state.owner)
        result = await self.bus.cases.cancel(case_id) or await self.result(caller, case_id)
        if result.status == "cancelled":
            return result
        raise Refusal("conflict", f"Case {case_id} is already decided")

    async def delete(self, caller: Caller, case_id: str) -> None:
        _, state = await self.find(caller, case_id)
        caller.require_control_of(state.owner)
        await self.bus.cases.delete(case_id, by=caller.person)

    def check_room_for_stream(self) -> None:
        if len(self._subscriptions) >= self.settings.max_streams:
            limit = self.settings.max_streams
            raise Refusal("unavailable", f"This gateway has its limit of {limit} streams open")

    @contextmanager
    def subscription(self, caller: Caller) -> Iterator[Subscription]:
        subscription = self.subscription_kind(
            self.log_reader, caller, self.settings.max_backlog_bytes
        )
        if self._closing:
            subscription.end(Ending.RESTARTING)
        self._subscriptions.add(subscription)
        self._emptied.clear()
        try:
            with telemetry.STREAMS.track_inprogress():
                yield subscription
        finally:
            subscription.end(Ending.RESTARTING)
            self._subscriptions.discard(subscription)
            if not self._subscriptions:
                self._emptied.set()

    async def close(self) -> None:
        """Tell every client to resume elsewhere, and give them a moment to hear it."""
        self._closing = True
        if self._subscriptions:
            for subscription in self._subscriptions:
                subscription.end(Ending.RESTARTING)
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._emptied.wait()

    async def follow_sessions(self) -> None:
        """End the streams of each session that has ended, at whichever gateway."""
        while True:
            await asyncio.sleep(_SESSION_CHECK_S)
            if held := {s: s.caller.session for s in self._subscriptions if s.caller.session}:
                ended = await self.sessions.ended_among(list(held.values()))
                for subscription, session in held.items():
                    if session.id in ended:
                        subscription.end(Ending.BAD_KEY)

    def _end_revoked_streams(self) -> None:
        for subscription in self._subscriptions:
            if not self.api_keys.still_admits(subscription.caller):
                subscription.end(Ending.BAD_KEY)
