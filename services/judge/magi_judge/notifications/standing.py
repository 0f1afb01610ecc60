"""How something that people were told of stands now."""

from typing import NamedTuple

from magi_shared.contract.events import ApprovalResponse, Reply
from magi_shared.contract.pending import Pending
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.stores.cases import StoredState
from magi_shared.stores.connection import Bus


class Open(NamedTuple):
    signed: tuple[tuple[str, str], ...] = ()
    """Who has said what, while it takes more people."""


class Settled(NamedTuple):
    how: str
    reason: str | None = None


DELETED = Settled("The case was deleted.")
_EXPIRED = Settled("Expired: nobody answered in time.")


async def standing_of(bus: Bus, pending: Pending) -> Open | Settled:
    reply = await bus.cases.reply(pending.case_id, pending.token) if pending.tool else None
    match await bus.cases.latest_state(pending.case_id):
        case StoredState(_, Claim() | Outcome()) if reply:
            return _replied(reply)
        case StoredState(_, Claim()):
            signatures = await bus.signatures.on(pending.id)
            return Open(tuple((each.by, each.answer) for each in signatures))
        case StoredState(_, Outcome(result=result)):
            return _closed(pending, result)
    return DELETED


def _replied(reply: Reply) -> Settled:
    if reply.by == "(expiry)":
        return _EXPIRED
    if isinstance(reply, ApprovalResponse):
        return Settled(f"{'Approved' if reply.approved else 'Denied'} by {reply.by}.", reply.reason)
    return Settled(f"Answered by {reply.by}.")


def _closed(pending: Pending, result: Result) -> Settled:
    if result.status == "cancelled":
        return Settled("The case was cancelled.")
    if pending.tool or not (final := result.final):
        return Settled("The case closed without an answer to this.")
    if not final.by:
        return _EXPIRED
    what = f"{final.choice} was chosen" if final.choice else final.verdict.capitalize()
    return Settled(f"{what} by {final.by}.", final.reason)
