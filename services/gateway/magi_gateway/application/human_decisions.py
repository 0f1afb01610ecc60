"""A person's word on what waits for one. The first answer wins, and may be said again."""

from collections.abc import Container

from magi_gateway.application.case_service import CaseService
from magi_gateway.application.signing import Agreed, has_said, sign
from magi_gateway.auth.caller import Caller
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.events import ApprovalResponse, InputResponse, Reply
from magi_shared.contract.later_keys import require_known
from magi_shared.contract.pending import (
    Decision,
    Kind,
    Pending,
    PersonsRuling,
    Supplied,
    Unfinished,
    pending_id,
    split_id,
)
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.stores.cases import StoredState


async def approve(
    service: CaseService, caller: Caller, approval_id: str, decision: Decision
) -> ApprovalResponse | Unfinished:
    caller.require("approve")
    bus, approved, reason = service.bus, decision.approved, decision.reason
    found = await _open(service, caller, approval_id, "approval")
    if isinstance(found, Pending):
        caller.require_say_in(found.approvers, found.owner)
        if found.linked_case_id:
            await bus.signatures.note_decider(found.linked_case_id, caller.owner)
        agreed = await sign(
            bus, caller, found.approvers, found.id, "approve", reason, refuses=not approved
        )
        if isinstance(agreed, Unfinished):
            return agreed
        about = {
            "case_id": found.case_id,
            "approval_id": found.id,
            "tool_use_id": found.tool_use_id,
        }
        response = ApprovalResponse.model_validate(
            about | agreed._asdict() | {"approved": approved}
        )
        found = await _answer(service, found, response)
    if isinstance(found, ApprovalResponse) and found.approved == approved:
        stored = Agreed(found.by, found.reason, found.signed)
        if await has_said(bus, caller, approval_id, stored, reason):
            return found
    raise _answered(found)


async def supply(
    service: CaseService, caller: Caller, input_id: str, supplied: Supplied
) -> InputResponse:
    """Answer an agent's question, or give the output of a tool that ran in the caller's client."""
    found = await _open(service, caller, input_id, "question", "browser")
    if isinstance(found, Pending):
        if not caller.has("approve"):
            caller.require_control_of(found.owner)
        elif caller.owner != found.owner:
            caller.require_say_in(found.approvers, found.owner)
            await service.bus.signatures.note_decider(found.case_id, caller.owner)
        response = InputResponse(
            case_id=found.case_id,
            input_id=found.id,
            tool_use_id=found.tool_use_id or "",
            output=supplied.output,
            is_error=supplied.is_error,
            by=caller.person,
        )
        found = await _answer(service, found, response)
    said = caller.person, supplied.output, supplied.is_error
    if isinstance(found, InputResponse) and (found.by, found.output, found.is_error) == said:
        return found
    raise _answered(found)


async def rule(
    service: CaseService, caller: Caller, case_id: str, ruling: PersonsRuling
) -> Result | Unfinished:
    caller.require("approve")
    bus, typed = service.bus, ruling.choice or ruling.verdict or ""
    seq, state = await service.find(caller, case_id, to_decide=True)
    while isinstance(state, Claim):
        require_known(state.needs)
        if not (state.waiting and (proposed := state.proposed)):
            raise Refusal("conflict", f"Case {case_id} is not waiting for a person's ruling")
        approvers = state.council.approvers
        caller.require_say_in(approvers, state.owner)
        if state.waiting.expires and state.waiting.expires <= now():
            raise Refusal("conflict", "It has expired")
        answer = proposed.read_answer(typed)
        refuses = answer == "reject" and not proposed.options
        waits_as = pending_id(case_id, state.waiting.reason)
        agreed = await sign(
            bus, caller, approvers, waits_as, answer, ruling.reason, refuses=refuses
        )
        if isinstance(agreed, Unfinished):
            return agreed
        final = proposed.overruled(answer, agreed.by, agreed.reason or "")
        if result := await bus.cases.rule(seq, state, final, signed=agreed.signed):
            return result
        seq, state = await service.find(caller, case_id, to_decide=True)
    if (ruled := state.result.final) and ruled.by:
        stored = Agreed(ruled.by, ruled.reason, state.signed)
        for reason in ("split", "calibration"):
            repeats = await has_said(
                bus, caller, pending_id(case_id, reason), stored, ruling.reason
            )
            if repeats and ruled.read_answer(typed) == ruled.answer:
                return state.result
    raise Refusal("conflict", f"Case {case_id} is already decided")


async def _open(service: CaseService, caller: Caller, id: str, *kinds: Kind) -> Pending | Reply:
    """What waits under that id, or else the answer that it has had."""
    if found := await service.look_for(lambda: _stored(service, caller, id, kinds)):
        return found
    raise Refusal("not_found", f"No {kinds[0]} {quote(id)} is waiting")


async def _stored(
    service: CaseService, caller: Caller, id: str, kinds: Container[Kind]
) -> Pending | Reply | None:
    bus, parts = service.bus, split_id(id)
    match await bus.cases.latest_state(parts[0]) if parts else None:
        case StoredState(_, Claim() | Outcome() as state) if parts and (
            caller.may_read(state.owner) or caller.has("approve")
        ):
            posted = await bus.pending.find(id)
            if reply := await bus.cases.reply(*parts):
                return reply
            if isinstance(state, Outcome):
                raise Refusal("conflict", f"Case {state.case_id} has closed, and waits for nothing")
            require_known(state.needs)
            if posted and posted.pending.kind in kinds:
                if posted.pending.expires and posted.pending.expires <= now():
                    raise Refusal("conflict", "It has expired")
                return posted.pending
    return None


async def _answer(service: CaseService, pending: Pending, reply: Reply) -> Reply:
    """Gives the answer that stands, which is another if that was first."""
    cases = service.bus.cases
    if await cases.append_once(reply):
        return reply
    if first := await cases.reply(pending.case_id, pending.token):
        return first
    raise Refusal("conflict", f"Case {pending.case_id} was deleted")


def _answered(first: Reply) -> Refusal:
    how = "answered"
    if isinstance(first, ApprovalResponse):
        how = "approved" if first.approved else "denied"
    return Refusal("conflict", f"It was already {how} by {first.by}")
