"""Many things that wait, written straight to the log as the services would leave them."""

import asyncio
from datetime import timedelta

from magi_shared.contract.base import now
from magi_shared.contract.pending import Pending, pending_id
from magi_shared.contract.request import Request
from magi_shared.domain.case_state import Claim

URGENT = [f"urgent-{n}" for n in range(5)]


async def post(bus, case_id, kind="approval", *, expires_in=None, owner="local", **asked):
    """No service may be taking up cases, or it would run this one."""
    request = Request(**{"question": f"Settle {case_id}", "mode": "task"} | asked)
    about = {"case_id": case_id, "owner": owner}
    claim = Claim(**about, conversation_id=case_id, request=request, request_sha256="")
    await bus.cases.append_state(claim)
    call = {"agent": "WORKER", "tool": "pay", "tool_use_id": "1", "input": {"order": case_id}}
    pending = Pending(
        **about | (call if kind == "approval" else {}),
        id=pending_id(case_id, "call" if kind == "approval" else kind),
        kind=kind,
        summary="WORKER asks to call pay" if kind == "approval" else request.question,
        url=f"/#/cases/{case_id}",
        expires=now() + timedelta(minutes=expires_in) if expires_in else None,
    )
    await bus.pending.post(pending)
    return pending


async def crowd(bus):
    """1,000 things. The five that expire soonest are the newest, and came in reverse order."""
    for start in range(0, 500, 50):
        await asyncio.gather(*(post(bus, f"old-{start + n}", "audit") for n in range(50)))
    for start in range(0, 495, 45):
        numbers = range(start, start + 45)
        await asyncio.gather(*(post(bus, f"later-{n}", expires_in=600 + n) for n in numbers))
    for n in reversed(range(5)):
        await post(bus, URGENT[n], expires_in=30 + n, metadata={"team": "ops"})
