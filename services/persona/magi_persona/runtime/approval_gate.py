"""Whether a call may run. No hook comes between this and the tool."""

import json
import secrets

from magi_persona.prompting import prompt
from magi_persona.runtime.interruptions import Fenced, Suspended, ToolError
from magi_persona.runtime.tool import Tool
from magi_persona.runtime.use import Use, digest
from magi_shared.bus import subjects
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import ApprovalRequest, ApprovalResponse
from magi_shared.contract.pending import pending_id
from magi_shared.contract.request import to_request
from magi_shared.contract.result import Result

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


def agreed(result: Result) -> bool | None:
    """What a council's result allows, or None where it takes a person."""
    if result.status != "completed" or not (final := result.final):
        return None
    # A notice says that the ruling is not to be trusted, as with the tiny model's.
    doubtful = result.notice or final.split
    return None if doubtful and final.decided_by == "council" else result.approved


async def _seek(use: Use, *, by_council: bool) -> ApprovalResponse:
    run, approval_id = use.run, pending_id(use.run.case_id, use.token)
    if ("approval_request", approval_id) not in run.announced:
        await _refuse_repeats(use)
        ruling = await _put_to_council(use) if by_council else None
        if ruling and ruling.final and (approved := agreed(ruling)) is not None:
            response = ApprovalResponse(
                case_id=run.case_id,
                approval_id=approval_id,
                tool_use_id=use.call.id,
                approved=approved,
                reason=ruling.final.summary,
                by=ruling.final.by or "(council)",
            )
            await retry_forever(lambda: run.seat.bus.cases.append_once(response))
            return response
        linked = ruling.case_id if ruling else None
        summary = f"{run.agent} asks to call {use.call.name}"
        pending = await use.post("approval", use.token, summary, linked)
        assert pending.expires
        use.announce(
            ApprovalRequest(
                **use.about,
                approval_id=approval_id,
                input=use.input,
                expires=pending.expires,
                linked_case_id=linked,
            )
        )
    raise Suspended("approval", approval_id)


async def _put_to_council(use: Use) -> Result | None:
    material = {
        "the user's request": use.run.request.question[:20_000],
        "tool": use.call.name,
        "what the tool does": use.run.tools[use.call.name].description,
        "arguments": use.input,
    }
    request = {
        "question": prompt("guard").format(agent=use.run.agent, tool=use.call.name),
        "context": json.dumps(material, ensure_ascii=False, indent=1),
        "council": "tool-guard",
        "rule": "unanimous",
    }
    try:
        return await use.consult(to_request(request))
    except (Refusal, ToolError):
        return None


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
