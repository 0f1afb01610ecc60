"""A person's word on a ruling that has been made. It leaves the ruling as it is."""

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal
from magi_shared.contract.pending import pending_id
from magi_shared.contract.request import is_id
from magi_shared.contract.result import Final
from magi_shared.contract.trust import Label, LabelRequest, Labels
from magi_shared.domain.case_state import Claim, Outcome, Tombstone
from magi_shared.domain.precedents import EARLIER_NOTE
from magi_shared.domain.sampling import audit_of
from magi_shared.stores.cases import StoredState

_PAGE = 200
_MOST_NOTE_CHARS = 20_000


async def give(service: CaseService, caller: Caller, case_id: str, said: LabelRequest) -> Label:
    caller.require("approve")
    bus = service.bus
    state, _ = await _find(service, caller, case_id)
    # Not until it has closed, by when it is known whether it was drawn for an audit.
    if not (isinstance(state, Outcome) and await bus.cases.closed_at(case_id)):
        raise Refusal("conflict", f"Case {case_id} is still open. A label is for a closed ruling")
    if not (ruling := state.result.ruling):
        raise Refusal("conflict", f"Case {case_id} has no ruling to label")
    await _require_say(service, caller, state)
    await bus.signatures.note_decider(case_id, caller.owner)
    if named := said.choice or said.verdict:
        answer = ruling.read_answer(named)
    else:
        answer = ruling.answer if said.right and ruling.answer else ruling.other_answer()
    return await keep(service, state, answer, caller.person, said.note)


async def keep(
    service: CaseService, outcome: Outcome, answer: str, by: str, note: str | None
) -> Label:
    """In place of any earlier one. It answers the case's audit, if that is open."""
    bus, case_id = service.bus, outcome.case_id
    earlier, audit = (
        await bus.labels.get(case_id),
        await bus.pending.find(pending_id(case_id, "audit")),
    )
    label = Label.of(
        outcome.owner,
        outcome.result,
        answer,
        source=earlier.source if earlier else _source(outcome, audited=audit is not None),
        sampled=earlier.sampled if earlier else audit is not None,
        by=by,
        note=_with_earlier(note, answer, by, earlier, outcome.result.ruling),
    )
    await bus.labels.put(label)
    if audit:
        await bus.log.delete(audit.seq)
    match await bus.cases.latest_state(case_id):
        case StoredState(_, Tombstone()):
            await bus.labels.remove(case_id)
    return label


def _with_earlier(
    note: str | None, answer: str, by: str, earlier: Label | None, ruling: Final | None
) -> str | None:
    """Who last gave a label may replace its note, unless that has a person's reason to rule."""
    if not (earlier and earlier.note) or (note and by == earlier.by and not (ruling and ruling.by)):
        return note
    kept = earlier.note
    if earlier.answer != answer:
        kept = f"{EARLIER_NOTE}{earlier.by} said {earlier.answer}: {kept}"
    elif note and f"{kept}\n".startswith(f"{note}\n"):  # It is being said again.
        return kept
    return "\n".join(filter(None, (note, kept)))[:_MOST_NOTE_CHARS]


def _source(outcome: Outcome, *, audited: bool) -> str:
    """A case that a person ruled on is no evidence of how the council does alone."""
    result = outcome.result
    if result.final and result.final.by:
        return "ruling"
    return "audit" if audited else "ruling" if result.overruling else "volunteered"


async def _council_of(service: CaseService, state: Claim | Outcome) -> Council | None:
    final = state.result.final if isinstance(state, Outcome) else None
    return await service.bus.councils.find(final.council.name) if final and final.council else None


async def _require_say(service: CaseService, caller: Caller, state: Claim | Outcome) -> None:
    """Labels set how far a council decides alone, so its `approvers` govern them too."""
    council = await _council_of(service, state)
    caller.require_say_in(council.approvers if council else None, state.owner)


async def read(service: CaseService, caller: Caller, case_id: str) -> Label:
    _, label = await _find(service, caller, case_id)
    if not label:
        raise Refusal("not_found", f"Case {case_id} has no label")
    return label


async def withdraw(service: CaseService, caller: Caller, case_id: str) -> None:
    """A case that was drawn at random stays in the sample, so it is up for audit again."""
    caller.require("approve")
    bus, label = service.bus, await read(service, caller, case_id)
    state, _ = await _find(service, caller, case_id)
    await _require_say(service, caller, state)
    if label.sampled and isinstance(state, Outcome):
        council = await _council_of(service, state)
        await bus.pending.post(audit_of(state, council, service.settings.public_url))
    await bus.precedents.drop(case_id)
    await bus.labels.remove(case_id)


async def page(service: CaseService, caller: Caller, council: str | None, after: int) -> Labels:
    found = []
    async for seq, label in service.bus.labels.since(after):
        if council in (None, label.council) and _is_theirs(caller, label):
            found.append(label)
        if len(found) == _PAGE:
            return Labels(labels=found, next_after=seq)
    return Labels(labels=found, next_after=None)


def _is_theirs(caller: Caller, label: Label) -> bool:
    return caller.may_read(label.owner) or (caller.has("approve") and label.by == caller.person)


async def _find(
    service: CaseService, caller: Caller, case_id: str
) -> tuple[Claim | Outcome, Label | None]:
    """Who has labelled another's case may still mend that label, though the audit is over."""
    label = await service.bus.labels.get(case_id) if is_id(case_id) else None
    _, state = await service.find(
        caller, case_id, to_decide=bool(label and _is_theirs(caller, label))
    )
    return state, label
