"""Setting a closed ruling aside. It stays in the record, and the overruling is added to it."""

from magi_gateway.application import labels
from magi_gateway.application.case_service import CaseService
from magi_gateway.application.signing import sign
from magi_gateway.auth.caller import Caller
from magi_shared.contract.base import now
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal
from magi_shared.contract.pending import OverruleRequest, Unfinished, pending_id
from magi_shared.contract.result import Final, Overruling, Result
from magi_shared.domain.case_state import Claim, Outcome


async def overrule(
    service: CaseService, caller: Caller, case_id: str, wanted: OverruleRequest
) -> Result | Unfinished:
    """Once for a case. It goes by the council's file as that is now."""
    caller.require("approve")
    bus, signing_id = service.bus, pending_id(case_id, "overruling")
    while True:
        seq, found = await service.find(caller, case_id, to_decide=True)
        outcome, final, council = await _open_to_it(service, found)
        caller.require_say_in(council.approvers, outcome.owner)
        answer = _answer(final, wanted)
        if earlier := outcome.result.overruling:
            if earlier.answer != answer or not await bus.signatures.is_decider(
                case_id, caller.owner
            ):
                raise Refusal("conflict", f"Case {case_id} was already overruled by {earlier.by}")
            # It is being said again, and the label may be what the first time did not get to.
            await labels.keep(service, outcome, answer, earlier.by, earlier.reason)
            return outcome.result
        refuses = answer == "reject" and not final.options
        agreed = await sign(
            bus, caller, council.approvers, signing_id, answer, wanted.reason, refuses=refuses
        )
        if isinstance(agreed, Unfinished):
            return agreed
        overruling = Overruling(answer=answer, by=agreed.by, reason=agreed.reason or "", ts=now())
        result = outcome.result.model_copy(update={"overruling": overruling})
        await bus.cases.append_state(
            outcome.model_copy(update={"result": result, "ts": overruling.ts}), after=seq
        )


async def _open_to_it(
    service: CaseService, state: Claim | Outcome
) -> tuple[Outcome, Final, Council]:
    case_id, bus = state.case_id, service.bus
    if not (isinstance(state, Outcome) and await bus.cases.closed_at(case_id)):
        raise Refusal("conflict", f"Case {case_id} is still open. If it waits, rule on it instead")
    final = state.result.final
    if not (final and final.council and state.result.status == "completed"):
        raise Refusal("conflict", f"Case {case_id} has no ruling to overrule")
    council = await bus.councils.find(final.council.name)
    if not (council and council.overrule):
        message = f"The council {final.council.name} does not have `overrule: true` in its file"
        raise Refusal("forbidden", message)
    return state, final, council


def _answer(final: Final, wanted: OverruleRequest) -> str:
    typed = wanted.choice or wanted.verdict
    answer = final.read_answer(typed) if typed else final.other_answer()
    if answer == final.answer:
        raise Refusal("conflict", f"The ruling is {final.choice or final.verdict} already")
    return answer
