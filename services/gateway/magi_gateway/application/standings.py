"""How far something on the waiting list has got: who has signed it, or who has settled it."""

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import ApprovalResponse, Reply
from magi_shared.contract.items import Input, Todo
from magi_shared.contract.pending import FOR_PEOPLE, Pending, split_id
from magi_shared.contract.request import is_id
from magi_shared.contract.trust import Label
from magi_shared.contract.waiting import Settlement, Signed, Standing, WaitingItem
from magi_shared.domain import waiting
from magi_shared.domain.case_state import CaseState, Claim, Outcome, Tombstone
from magi_shared.stores.items import StoredItem

_GONE = Settlement(how="gone")
"""Said alike of what is no more and of what the caller may not know of."""

_ABOUT_A_RULING = ("split", "calibration", "audit")


def why_not(caller: Caller, item: WaitingItem) -> str | None:
    """What the route that answers it would object. None if the caller may decide it."""
    asks_its_owner = item.kind == "question"
    if asks_its_owner and caller.owner == item.owner and caller.has("approve"):
        return None
    if item.record or (asks_its_owner and not caller.has("approve")):
        try:
            caller.require_control_of(item.owner)
        except Refusal as refusal:
            return str(refusal)
        return None
    return caller.why_not_decide(item.approvers, item.owner)


async def standing_of(service: CaseService, caller: Caller, item: WaitingItem) -> Standing:
    """Of something that still waits."""
    return await _open(service, caller, item.id, why_not(caller, item), item.needed)


async def find(service: CaseService, caller: Caller, id: str) -> Standing:
    """`id` is from the waiting list, or is `CASE-overruling`."""
    case_id, token = split_id(id) or ("", "")
    if token == "overruling":
        return await _of_overruling(service, caller, id, case_id)
    found: WaitingItem | Settlement = _GONE
    if token == "route":
        found = await _of_record(service, caller, await service.bus.items.latest("input", case_id))
    elif is_id(id) and (todo := await service.bus.items.latest("todo", id)):
        found = await _of_record(service, caller, todo)
    elif case_id and (stored := await service.bus.cases.latest_state(case_id)):
        found = await _of_case(service, caller, id, token, stored.state)
    if isinstance(found, Settlement):
        return Standing(id=id, settled=found)
    return await standing_of(service, caller, found)


async def _open(
    service: CaseService, caller: Caller, id: str, objection: str | None, needed: int
) -> Standing:
    signatures = await service.bus.signatures.on(id) if needed > 1 else []
    signed = [Signed(by=s.by, answer=s.answer, yours=s.person == caller.owner) for s in signatures]
    return Standing(
        id=id, may_decide=not objection, why_not=objection, needed=needed, signatures=signed
    )


async def _of_record(
    service: CaseService, caller: Caller, kept: StoredItem | None
) -> WaitingItem | Settlement:
    record = kept.item if kept else None
    if not (isinstance(record, Input | Todo) and caller.may_read(record.owner)):
        return _GONE
    waits_as = "open" if isinstance(record, Todo) else "awaiting_confirmation"
    if record.status == waits_as:
        return waiting.of_record(record, service.settings.public_url).item
    # The gatekeeper writes the versions that follow a person's answer.
    answered = await service.bus.items.version_after(record, waits_as)
    return (
        Settlement(how=answered.status, by=answered.by, ts=answered.updated) if answered else _GONE
    )


async def _of_case(
    service: CaseService, caller: Caller, id: str, token: str, state: CaseState
) -> WaitingItem | Settlement:
    bus = service.bus
    if isinstance(state, Tombstone):
        deleted = Settlement(how="deleted", by=state.by, ts=state.ts)
        return deleted if caller.may_read(state.owner) else _GONE
    claim = state if isinstance(state, Claim) else await bus.cases.last_claim(state.case_id)
    posted = await bus.pending.find(id)
    pending = posted.pending if posted and posted.pending.kind in FOR_PEOPLE else None
    if not (claim and _may_know(caller, claim, token, pending)):
        return _GONE
    if token == "audit":
        label = None if pending else await bus.labels.get(state.case_id)
        if label and label.sampled:
            return _labelled(label)
    elif reply := await bus.cases.reply(state.case_id, token):
        return _replied(reply)
    elif isinstance(state, Outcome):
        was_left_to_a_person = claim.waiting and claim.waiting.reason == token
        return _closed(state, shows_ruling=bool(was_left_to_a_person))
    if pending and pending.expires and pending.expires <= now():
        return Settlement(how="expired", ts=pending.expires)
    return waiting.of_pending(pending, claim).item if pending else _GONE


def _may_know(caller: Caller, claim: Claim, token: str, pending: Pending | None) -> bool:
    """A settled call no longer says who its approvers were, but its id cannot be guessed."""
    if pending:
        return caller.may_see(pending)
    approvers = claim.council.approvers if token in _ABOUT_A_RULING else None
    return caller.may_read(claim.owner) or not caller.why_not_decide(approvers, claim.owner)


def _labelled(label: Label) -> Settlement:
    how = {True: "right", False: "wrong", None: "labelled"}[label.right]
    return Settlement(how=how, by=label.by, ts=label.ts)


def _replied(reply: Reply) -> Settlement:
    if reply.by == "(expiry)":
        return Settlement(how="expired", ts=reply.ts)
    how = "answered"
    if isinstance(reply, ApprovalResponse):
        how = "approved" if reply.approved else "denied"
    return Settlement(how=how, by=reply.by, ts=reply.ts)


def _closed(outcome: Outcome, *, shows_ruling: bool) -> Settlement:
    final, status = outcome.result.final, outcome.result.status
    if status != "completed":
        return Settlement(how=status, ts=outcome.ts)
    if not (final and shows_ruling):
        return _GONE
    how = "expired" if final.decided_by == "expiry" else final.verdict
    return Settlement(how=how, by=final.by, ts=outcome.ts, choice=final.choice)


async def _of_overruling(service: CaseService, caller: Caller, id: str, case_id: str) -> Standing:
    try:
        _, state = await service.find(caller, case_id)
    except Refusal:
        return Standing(id=id, settled=_GONE)
    result = state.result if isinstance(state, Outcome) else None
    if result and (later := result.overruling) and (ruling := result.ruling):
        settled = Settlement(how=ruling.verdict, by=later.by, ts=later.ts, choice=ruling.choice)
        return Standing(id=id, settled=settled)
    sat = result.ruling.council if result and result.ruling else None
    council = await service.bus.councils.find(sat.name) if sat else None
    if not (council and council.overrule):
        return Standing(id=id, settled=_GONE)
    objection = caller.why_not_decide(council.approvers, state.owner)
    needed = council.approvers.count if council.approvers else 1
    return await _open(service, caller, id, objection, needed)
