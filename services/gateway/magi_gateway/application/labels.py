"""A person's word on a ruling that has been made. It leaves the ruling as it is."""

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.contract.errors import Refusal
from magi_shared.contract.pending import pending_id
from magi_shared.contract.request import is_id
from magi_shared.contract.result import Final
from magi_shared.contract.trust import Label, LabelRequest, Labels
from magi_shared.domain.case_state import Claim, Outcome, Tombstone
from magi_shared.stores.cases import StoredState

_PAGE = 200


async def give(service: CaseService, caller: Caller, case_id: str, said: LabelRequest) -> Label:
    caller.require("approve")
    bus = service.bus
    state, earlier = await _find(service, caller, case_id)
    # Not until it has closed, by when it is known whether it was drawn for an audit.
    if not (isinstance(state, Outcome) and await bus.cases.closed_at(case_id)):
        raise Refusal("conflict", f"Case {case_id} is still open. A label is for a closed ruling")
    if not (final := state.result.final) or state.result.status != "completed":
        raise Refusal("conflict", f"Case {case_id} has no ruling to label")
    audit = await bus.pending.find(pending_id(case_id, "audit"))
    label = Label.of(
        state.owner,
        state.result,
        _right_answer(final, said),
        source=earlier.source if earlier else "audit" if audit else "volunteered",
        sampled=earlier.sampled if earlier else audit is not None,
        by=caller.owner,
        note=said.note,
    )
    await bus.labels.put(label)
    if audit:
        await bus.log.delete(audit.seq)
    match await bus.cases.latest_state(case_id):
        case StoredState(_, Tombstone()):
            await bus.labels.remove(case_id)
    return label


def _right_answer(final: Final, said: LabelRequest) -> str:
    if named := said.choice or said.verdict:
        return final.read_answer(named)
    sides = final.options or ["approve", "reject"]
    meant = [side for side in sides if (side == final.answer) == said.right]
    if final.answer and len(meant) == 1:
        return meant[0]
    why = "There are several other options" if final.answer else "The case was held"
    key = "choice" if final.options else "verdict"
    raise Refusal("invalid_request", f"{why}. Say what its `{key}` should have been")


async def read(service: CaseService, caller: Caller, case_id: str) -> Label:
    _, label = await _find(service, caller, case_id)
    if not label:
        raise Refusal("not_found", f"Case {case_id} has no label")
    return label


async def withdraw(service: CaseService, caller: Caller, case_id: str) -> None:
    caller.require("approve")
    await read(service, caller, case_id)
    await service.bus.labels.remove(case_id)


async def page(service: CaseService, caller: Caller, council: str | None, after: int) -> Labels:
    found = []
    async for seq, label in service.bus.labels.since(after):
        if council in (None, label.council) and _is_theirs(caller, label):
            found.append(label)
        if len(found) == _PAGE:
            return Labels(labels=found, next_after=seq)
    return Labels(labels=found, next_after=None)


def _is_theirs(caller: Caller, label: Label) -> bool:
    return caller.may_read(label.owner) or (caller.has("approve") and label.by == caller.owner)


async def _find(
    service: CaseService, caller: Caller, case_id: str
) -> tuple[Claim | Outcome, Label | None]:
    """Who has labelled another's case may still mend that label, though the audit is over."""
    label = await service.bus.labels.get(case_id) if is_id(case_id) else None
    _, state = await service.find(
        caller, case_id, to_decide=bool(label and _is_theirs(caller, label))
    )
    return state, label
