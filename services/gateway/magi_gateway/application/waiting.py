"""The list of what waits for a person."""

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.contract.pending import Kind, Pending
from magi_shared.stores.pending import StoredPending


async def waiting_for(
    service: CaseService, caller: Caller, kinds: list[Kind], case_id: str, after: int, limit: int
) -> list[StoredPending]:
    def wanted(pending: Pending) -> bool:
        return pending.kind in kinds and caller.may_see(pending)

    found = []
    async for posted in service.bus.pending.waiting(case_id, after, wanted):
        found.append(posted)
        if len(found) == limit:
            break
    return found
