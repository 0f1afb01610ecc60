"""Whether a call may run. No hook comes between this and the tool."""

import secrets

from magi_persona.runtime.interruptions import Fenced, Suspended, ToolError
from magi_persona.runtime.ladder import Verdict, judge
from magi_persona.runtime.tool import Tool
from magi_persona.runtime.use import Use, digest
from magi_shared.bus import subjects
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.events import ApprovalRequest, ApprovalResponse
from magi_shared.contract.pending import pending_id

DENIED = "Denied"

_MOST_DENIALS = 3
_UNKNOWN = (
    "This call was approved and started, and then its worker stopped. Whether it took effect is "
    "unknown. It was not run again: find out before you repeat it."
)


async def require_approval(use: Use, tool: Tool) -> None:
    """Return if the call may run now, and at most once for one approval."""
    policy = tool.policy(use.input) if callable(tool.policy) else tool.policy
    if policy == "allow":
        return
    if policy == "deny":
        raise _denial("the operator does not allow this")
    tool.check(use.input)
    if not isinstance(decision := await use.reply_to(use.token), ApprovalResponse):
        decision = await _seek(use, by_council=policy == "council")
    seat = use.run.seat
    if not decision.approved:
        why = f"{decision.by} said no" + (f": {decision.reason}" if decision.reason else "")
        await seat.bus.work.append_retrying(_denials(use, digest(use.input)), why.encode())
        raise _denial(why)
    if not await retry_forever(lambda: seat.bus.cases.open_claim(use.run.case_id)):
        raise Fenced
    started = subjects.ran(use.run.case_id, use.token)
    once = tool.run and not tool.resumable
    if once and not await seat.bus.work.append_retrying(started, secrets.token_bytes(8)):
        raise ToolError(_UNKNOWN)


async def _seek(use: Use, *, by_council: bool) -> ApprovalResponse:
    run, approval_id = use.run, pending_id(use.run.case_id, use.token)
    if ("approval_request", approval_id) not in run.announced:
        await _refuse_repeats(use)
        verdict = await judge(use) if by_council else Verdict()
        # A person who rules on the council's case need not be one of this agent's approvers.
        by_outsider = run.seat.oversight.approvers and verdict.by not in ("(council)", "(rules)")
        if verdict.approved is not None and not (verdict.approved and by_outsider):
            response = ApprovalResponse(
                case_id=run.case_id,
                approval_id=approval_id,
                tool_use_id=use.call.id,
                approved=verdict.approved,
                reason=verdict.reason,
                by=verdict.by,
            )
            await retry_forever(lambda: run.seat.bus.cases.append_once(response))
            return response
        summary = f"{run.agent} asks to call {use.call.name}"
        pending = await use.post("approval", use.token, summary, verdict.case_id)
        assert pending.expires
        use.announce(
            ApprovalRequest(
                **use.about,
                approval_id=approval_id,
                input=use.input,
                expires=pending.expires,
                linked_case_id=verdict.case_id,
            )
        )
    raise Suspended("approval", approval_id)


async def _refuse_repeats(use: Use) -> None:
    """Denials are kept for the whole seat, so that a sub-agent cannot ask afresh."""

    async def earlier() -> dict[str, str]:
        entries = use.run.seat.bus.work.read(_denials(use, "*"))
        return {entry.subject: entry.data.decode() async for entry in entries}

    denials = await retry_forever(earlier)
    if why := denials.get(_denials(use, digest(use.input))):
        raise _denial(f"this very call was refused before, when {why}")
    if len(denials) >= _MOST_DENIALS:
        raise _denial(f"{use.call.name} has been refused {len(denials)} times in this case")


def _denials(use: Use, arguments: str) -> str:
    tool = digest(use.about["seat"], use.call.name)
    return subjects.work(use.run.case_id, f"denied.{tool}.{arguments}")


def _denial(why: str) -> ToolError:
    return ToolError(f"{DENIED}, and not run: {why}\nDo not ask again. Go on without it, or stop.")
