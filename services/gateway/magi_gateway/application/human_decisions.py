"""A person's word on what waits for one. The first answer wins."""

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.events import ApprovalResponse, InputResponse, Reply
from magi_shared.contract.later_keys import require_known
from magi_shared.contract.pending import Decision, Kind, Pending, PersonsRuling, Supplied, split_id
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.stores.cases import StoredState
from magi_shared.stores.pending import StoredPending


async def approve(
    service: CaseService, caller: Caller, approval_id: str, decision: Decision
) -> ApprovalResponse:
    caller.require("approve")
    pending = await _open(service, caller, approval_id, "approval")
    response = ApprovalResponse(
        case_id=pending.case_id,
        approval_id=pending.id,
        tool_use_id=pending.tool_use_id or "",
        approved=decision.approved,
        reason=decision.reason,
        by=caller.owner,
    )
    await _answer(service, pending, response)
    return response


async def supply(
    service: CaseService, caller: Caller, input_id: str, supplied: Supplied
) -> InputResponse:
    """Answer an agent's question, or give the output of a tool that ran in the caller's client."""
    pending = await _open(service, caller, input_id, "question", "browser")
    if not caller.has("approve"):
        caller.require_control_of(pending.owner)
    response = InputResponse(
        case_id=pending.case_id,
        input_id=pending.id,
        tool_use_id=pending.tool_use_id or "",
        output=supplied.output,
        is_error=supplied.is_error,
        by=caller.owner,
    )
    await _answer(service, pending, response)
    return response


async def rule(service: CaseService, caller: Caller, case_id: str, ruling: PersonsRuling) -> Result:
    caller.require("approve")
    cases = service.bus.cases
    seq, state = await service.find(caller, case_id, to_decide=True)
    if isinstance(state, Claim):
        require_known(state.needs)
        if not (state.waiting and state.proposed):
            raise Refusal("conflict", f"Case {case_id} is not waiting for a person's ruling")
        answer = state.proposed.read_answer(ruling.choice or ruling.verdict or "")
        final = state.proposed.overruled(answer, caller.owner, ruling.reason)
        ruled = {"status": "completed", "final": final, "votes": []}
        outcome = state.outcome((await cases.result(state)).model_copy(update=ruled))
        if await cases.append_state(outcome, after=seq):
            return outcome.result
    raise Refusal("conflict", f"Case {case_id} is already decided")


def _may_see(caller: Caller, owner: str) -> bool:
    return caller.may_read(owner) or caller.has("approve")


async def waiting_for(
    service: CaseService, caller: Caller, kinds: list[Kind], case_id: str, after: int, limit: int
) -> list[StoredPending]:
    def wanted(pending: Pending) -> bool:
        return pending.kind in kinds and _may_see(caller, pending.owner)

    found = []
    async for posted in service.bus.pending.waiting(case_id, after, wanted):
        found.append(posted)
        if len(found) == limit:
            break
    return found


async def _open(service: CaseService, caller: Caller, id: str, *kinds: Kind) -> Pending:
    bus, parts = service.bus, split_id(id)
    match await bus.cases.latest_state(parts[0]) if parts else None:
        case StoredState(_, Claim() | Outcome() as state) if parts and _may_see(
            caller, state.owner
        ):
            posted = await bus.pending.find(id)
            if reply := await bus.cases.reply(*parts):
                raise _answered(reply)
            if isinstance(state, Outcome):
                raise Refusal("conflict", f"Case {state.case_id} has closed, and waits for nothing")
            require_known(state.needs)
            if posted and posted.pending.kind in kinds:
                if posted.pending.expires and posted.pending.expires <= now():
                    raise Refusal("conflict", "It has expired")
                return posted.pending
    raise Refusal("not_found", f"No {kinds[0]} {quote(id)} is waiting")


async def _answer(service: CaseService, pending: Pending, reply: Reply) -> None:
    cases = service.bus.cases
    if not await cases.append_once(reply):
        raise _answered(await cases.reply(pending.case_id, pending.token))


def _answered(first: Reply | None) -> Refusal:
    how = "answered"
    if isinstance(first, ApprovalResponse):
        how = "approved" if first.approved else "denied"
    return Refusal("conflict", f"It was already {how}" + (f" by {first.by}" if first else ""))
