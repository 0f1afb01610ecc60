"""Gathering the approvals of as many people as `approvers` asks for."""

from typing import NamedTuple

from magi_gateway.auth.caller import Caller
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import Signature
from magi_shared.contract.oversight import Approvers
from magi_shared.contract.pending import Unfinished
from magi_shared.stores.connection import Bus

_REASON_CHARS = 10_000


class Agreed(NamedTuple):
    by: str
    reason: str | None
    signed: bool = False


async def sign(
    bus: Bus,
    caller: Caller,
    approvers: Approvers | None,
    pending_id: str,
    answer: str,
    reason: str | None,
    *,
    refuses: bool,
) -> Agreed | Unfinished:
    """One refusal is enough. Each signer writes and then counts, so the last sees them all."""
    case_id = pending_id.rpartition("-")[0]
    await bus.signatures.note_decider(case_id, caller.owner)
    if refuses or not approvers or approvers.count == 1:
        return Agreed(caller.person, reason)
    said = {"person": caller.owner, "by": caller.person, "answer": answer, "reason": reason}
    await bus.signatures.add(
        Signature.model_validate(said | {"case_id": case_id, "pending_id": pending_id})
    )
    alike = [each for each in await bus.signatures.on(pending_id) if each.answer == answer]
    if caller.owner not in (each.person for each in alike):
        raise Refusal("conflict", "You have already chosen another option, and each counts once")
    if len(alike) < approvers.count:
        return Unfinished(case_id=case_id, signed_by=[s.by for s in alike], needed=approvers.count)
    reasons = " / ".join(dict.fromkeys(each.reason for each in alike if each.reason))
    return Agreed(" and ".join(each.by for each in alike), reasons[:_REASON_CHARS] or None, True)


async def has_said(
    bus: Bus, caller: Caller, pending_id: str, stored: Agreed, reason: str | None
) -> bool:
    """Whether the caller gave the answer that stands, and so is only saying it again."""
    if not stored.signed:
        return (stored.by, stored.reason) == (caller.person, reason)
    return caller.owner in (each.person for each in await bus.signatures.on(pending_id))
