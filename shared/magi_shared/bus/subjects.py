"""Every subject on the bus. Pass "*" for an id to match all cases."""

from typing import Literal, assert_never

from magi_shared.contract import events
from magi_shared.contract.events import Event

ASK = "magi.ask"
DECIDE = "magi.decide"
CASE_EVENTS = "magi.case.>"
LIVE_EVENTS = "magi.live.>"
RECORDS = "magi.record.>"
CONVERSATIONS = "magi.conversation.>"
PENDING = "magi.pending.>"
ITEMS = "magi.item.>"
PAUSES = "magi.pause.>"
WORK = "magi.work.>"
SPEND = "magi.spend.>"
RESERVED = "magi.reserved.>"
AUDIT = "magi.audit"
ARCHIVE = "magi.archive.>"
ARCHIVE_MARK = "magi.archive.mark"
ARCHIVE_ROLL_CALL = "magi.query.archive"
PACE = "magi.pace"
JOBS = "magi.job.>"
COUNCILS_IN_FORCE = "magi.trust.councils"
READ_COUNCIL = "magi.query.read-council"

Lane = Literal["turns", "tasks", "background"]
"""Long tasks and batches queue apart, so that no gate waits behind one."""
Step = Literal["start", "text", "tool", "cost", "report", "wait", "go", "answer", "done", "*"]
_STEPS: dict[str, Step] = {
    "agent_start": "start",
    "thinking": "text",
    "reasoning": "text",
    "reading": "text",
    "tool_use": "tool",
    "tool_result": "tool",
    "approval_request": "tool",
    "input_request": "tool",
    "cost": "cost",
    "waiting": "wait",
    "consulting": "wait",
    "resumed": "go",
    "verdict": "answer",
    "response": "answer",
    "followup": "answer",
    "error": "answer",
    "agent_complete": "done",
}


def case(case_id: str, rest: str = ">") -> str:
    return f"magi.case.{case_id}.{rest}"


def live(case_id: str, rest: str) -> str:
    return f"magi.live.{case_id}.{rest}"


def seat(case_id: str, name: str, round: int | Literal["*"], step: Step) -> str:
    return case(case_id, f"seat.{name}.{round}.{step}")


def handoffs_to(agent: str, lane: Lane) -> str:
    return case("*", f"handoff.{agent}.{lane}.>")


def state(case_id: str, kind: Literal["claim", "outcome", "deleted", "*"]) -> str:
    return f"magi.record.{case_id}.{kind}"


def reservation(case_id: str) -> str:
    """Of an id, while the archive is asked whether it is in use."""
    return f"magi.archive.{case_id}.claim"


def claim_or_reservation(case_id: str) -> str:
    return f"magi.*.{case_id}.claim"


def cue(case_id: str, rest: str) -> str:
    """What is said to a working agent from outside: a reply, a signature, `pace` or `message`."""
    return case(case_id, f"cue.{rest}")


def signature(case_id: str, token: str, person: str) -> str:
    return cue(case_id, f"signed.{token}.{person}")


def pending(case_id: str, token: str) -> str:
    return f"magi.pending.{case_id}.{token}"


def item(id: str, kind: str, status: str) -> str:
    return f"magi.item.{id}.{kind}.{status}"


def pause(agent: str) -> str:
    return f"magi.pause.{agent}"


def work(case_id: str, rest: str = ">") -> str:
    return f"magi.work.{case_id}.{rest}"


def ran(case_id: str, token: str) -> str:
    """Written before an approved call starts. Whoever finds it there must not start the call."""
    return work(case_id, f"ran.{token}")


def turn(owner: str, conversation_id: str, case_id: str) -> str:
    return f"magi.conversation.{owner}.{conversation_id}.turn.{case_id}"


def behind(case_id: str) -> str:
    """There for as long as the case waits for an earlier turn."""
    return f"magi.conversation.{case_id}.behind"


def cleared(owner: str, conversation_id: str) -> str:
    return f"magi.conversation.{owner}.{conversation_id}.cleared"


def spend(key_id: str, day: str) -> str:
    return f"magi.spend.{key_id}.{day}"


def reserved(key_id: str) -> str:
    """Of a daily cap, for the cases that are running."""
    return f"magi.reserved.{key_id}"


def job(job_id: str, rest: str) -> str:
    return f"magi.job.{job_id}.{rest}"


def council_version(name: str, number: int | Literal["*"]) -> str:
    return f"magi.trust.council.{name}.{number}"


def case_id_in(subject: str) -> str:
    return subject.split(".", 3)[2]


def of(event: Event) -> str:
    case_id = event.case_id
    match event:
        case events.CaseOpened():
            return case(case_id, "opened")
        case events.Handoff():
            lane: Lane = "background" if event.background else "turns"
            lane = "tasks" if event.mode == "task" else lane
            place = f"{event.seat}.{event.round}.{event.leg}"
            return case(case_id, f"handoff.{event.to_agent}.{lane}.{place}")
        case events.SeatEvent():
            return seat(case_id, event.seat, event.round, _STEPS.get(event.type, "report"))
        case events.Pause() if event.seat:
            return seat(case_id, event.seat, event.round, _STEPS[event.type])
        case events.Pause():
            return case(case_id, f"{_STEPS[event.type]}.{event.reason}")
        case events.ApprovalResponse(approval_id=id) | events.InputResponse(input_id=id):
            return cue(case_id, f"reply.{id.rpartition('-')[2]}")
        case events.Signature(pending_id=id):
            return signature(case_id, id.rpartition("-")[2], event.person)
        case events.Steer():
            return cue(case_id, "message" if event.action == "message" else "pace")
        case events.Ruled():
            return case(case_id, "final")
        case events.CaseClosed():
            return case(case_id, "closed")
        case _:
            assert_never(event)
