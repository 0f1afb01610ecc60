"""The public subjects. Whatever arrives here is owned by `nats`, whatever its headers say."""

import hashlib
from typing import Any

from nats.aio.msg import Msg

from magi_shared import telemetry
from magi_shared.admission.admission import Admission
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.errors import ErrorBody, Problem, Refusal
from magi_shared.contract.request import is_id, new_id, read_fields, to_request
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus

OWNER = "nats"


class NatsRequests:
    def __init__(self, bus: Bus, admission: Admission) -> None:
        self._bus, self._admission = bus, admission

    async def ask(self, message: Msg) -> None:
        """Nobody waits for an answer, so a refusal becomes a failed case, which can be seen."""
        stored = message.metadata
        # A redelivery must arrive at the same id.
        spare_id = f"ask-{stored.sequence.stream}-{int(stored.timestamp.timestamp() * 1000):x}"
        case_id = _correlation_id(message) or spare_id
        try:
            fields = _with_id(read_fields(message.data), case_id)
            case_id = fields["case_id"]
            await self._admission.admit(to_request(fields), OWNER)
        except Refusal as refusal:
            telemetry.REFUSALS.labels(refusal.code).inc()
            digest = hashlib.sha256(message.data).hexdigest()
            if not is_id(case_id):
                await self._file_refusal(spare_id, digest, refusal.problem)
            elif not await self._file_refusal(case_id, digest, refusal.problem):
                named = Problem(code=refusal.code, message=f"Case {case_id}: {refusal}")
                await self._file_refusal(spare_id, digest, named)

    async def decide(self, message: Msg) -> None:
        """Answer with the result once the case closes or waits for a person, or with the error."""
        # A reply address is the sender's to choose, and must not make us write to our own streams.
        if not message.reply or message.reply.startswith(("magi.", "$")):
            return
        answer: Result | ErrorBody = _error("The gatekeeper stopped before the case closed")
        try:
            case_id = _correlation_id(message) or new_id()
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


def _correlation_id(message: Msg) -> str | None:
    headers = {name.lower(): value for name, value in (message.headers or {}).items()}
    return headers.get("correlation_id")


def _with_id(fields: dict[str, Any], case_id: str) -> dict[str, Any]:
    return fields if fields.get("case_id") is not None else fields | {"case_id": case_id}


def _error(message: str) -> ErrorBody:
    return ErrorBody(error=Problem(code="unavailable", message=message))
