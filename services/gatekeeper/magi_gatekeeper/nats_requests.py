"""The public subjects. Whatever arrives here is owned by `nats`, whatever its headers say."""

import hashlib
import time
from contextlib import suppress
from typing import Any

from cachetools import LRUCache
from nats.aio.msg import Msg

from magi_shared import telemetry
from magi_shared.admission.admission import Admission
from magi_shared.bus.disk import DiskFull
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.errors import ErrorBody, Problem, Refusal
from magi_shared.contract.request import Request, is_id, read_fields, to_request
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.service.worker import RetryAfter
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus

OWNER = "nats"

_LONGEST_PAUSE_S = 10


class NatsRequests:
    def __init__(self, bus: Bus, admission: Admission) -> None:
        self._bus, self._admission = bus, admission
        self._put_off: LRUCache[str | None, dict[int, float]] = LRUCache(10_000)
        """For each conversation, the sequences of its asks that wait, and when each was seen."""

    async def ask(self, message: Msg) -> RetryAfter | None:
        """Nobody waits for an answer, so a refusal becomes a failed case, which can be seen.

        One that will pass, such as a full queue, leaves the message where it is.
        """
        case_id, seq = _correlation_id(message) or _spare_id(message), _seq(message)
        try:
            fields = _with_id(read_fields(message.data), case_id)
            case_id = fields["case_id"]
            if not await self._admit_in_turn(to_request(fields), seq):
                return RetryAfter(min(0.5 * message.metadata.num_delivered, _LONGEST_PAUSE_S))
        except Refusal as refusal:
            telemetry.REFUSALS.labels(refusal.code).inc()
            await self._refuse(message, case_id, refusal.problem)
        return None

    async def give_up(self, _: Bus, message: Msg, cause: Problem) -> None:
        case_id = _correlation_id(message) or _spare_id(message)
        with suppress(Refusal):
            case_id = _with_id(read_fields(message.data), case_id)["case_id"]
        await self._refuse(message, case_id, cause)

    async def _admit_in_turn(self, request: Request, seq: int) -> bool:
        """False to try again later. No turn overtakes an earlier one that was put off."""
        talk = request.conversation_id or request.case_id
        earlier = {s: at for s, at in self._put_off.get(talk, {}).items() if _is_recent(at)}
        if min(earlier, default=seq) >= seq:
            self._put_off.get(talk, {}).pop(seq, None)
            try:
                await self._admission.admit(request, OWNER)
                return True
            except Refusal as refusal:
                if not (refusal.retry_after_s or isinstance(refusal, DiskFull)):
                    raise
        self._put_off[talk] = earlier | {seq: time.monotonic()}
        return False

    async def _refuse(self, message: Msg, case_id: str, cause: Problem) -> None:
        digest = hashlib.sha256(message.data).hexdigest()
        if not is_id(case_id):
            await self._file_refusal(_spare_id(message), digest, cause)
        elif not await self._file_refusal(case_id, digest, cause):
            named = Problem(code=cause.code, message=f"Case {case_id}: {cause.message}")
            await self._file_refusal(_spare_id(message), digest, named)

    async def decide(self, message: Msg) -> None:
        """Answer with the result once the case closes or waits for a person, or with the error."""
        # A reply address is the sender's to choose, and must not make us write to our own streams.
        if not message.reply or message.reply.startswith(("magi.", "$")):
            return
        answer: Result | ErrorBody = _error("The gatekeeper stopped before the case closed")
        try:
            case_id = _correlation_id(message) or self._bus.new_case_id()
            request = to_request(_with_id(read_fields(message.data), case_id))
            case_id, _ = await retry_forever(lambda: self._admission.admit(request, OWNER))
            answer = _error(f"The gatekeeper stopped. Ask again with the case_id {case_id}")
            result = await self._bus.cases.until_closed(case_id, or_waiting=True)
            answer = result or _error("The case was deleted")
        except Refusal as refusal:
            telemetry.REFUSALS.labels(refusal.code).inc()
            answer = ErrorBody(error=refusal.problem)
        finally:
            await self._bus.nats.publish(message.reply, answer.model_dump_json().encode())

    async def _file_refusal(self, case_id: str, digest: str, cause: Problem) -> bool:
        """False if the id belongs to another request."""
        claim = Claim(
            case_id=case_id,
            owner=OWNER,
            conversation_id=case_id,
            request=None,
            request_sha256=digest,
            refusal=cause,
        )
        if await self._bus.cases.append_state(claim):
            return True
        match await self._bus.cases.latest_state(case_id):
            case StoredState(
                _, Claim(request_sha256=stored) | Outcome(result=Result(request_sha256=stored))
            ):
                return stored == digest
        return False


def _seq(message: Msg) -> int:
    return message.metadata.sequence.stream


def _spare_id(message: Msg) -> str:
    """A redelivery must arrive at the same one."""
    return f"ask-{_seq(message)}-{int(message.metadata.timestamp.timestamp() * 1000):x}"


def _is_recent(seen_at: float) -> bool:
    """An ask that has not come back has been admitted by another replica."""
    return time.monotonic() - seen_at < 3 * _LONGEST_PAUSE_S


def _correlation_id(message: Msg) -> str | None:
    headers = {name.lower(): value for name, value in (message.headers or {}).items()}
    return headers.get("correlation_id")


def _with_id(fields: dict[str, Any], case_id: str) -> dict[str, Any]:
    return fields if fields.get("case_id") is not None else fields | {"case_id": case_id}


def _error(message: str) -> ErrorBody:
    return ErrorBody(error=Problem(code="unavailable", message=message))
