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
SPEND = "magi.spend.>"

Step = Literal["start", "text", "answer", "done", "*"]


def case(case_id: str, rest: str = ">") -> str:
    return f"magi.case.{case_id}.{rest}"


def live(case_id: str, rest: str) -> str:
    return f"magi.live.{case_id}.{rest}"


def seat(case_id: str, name: str, round: int | Literal["*"], step: Step) -> str:
    return case(case_id, f"seat.{name}.{round}.{step}")


def handoffs_to(agent: str) -> str:
    return case("*", f"handoff.{agent}.>")


def record(case_id: str, kind: Literal["claim", "outcome", "deleted", "*"]) -> str:
    return f"magi.record.{case_id}.{kind}"


def turn(owner: str, conversation_id: str, case_id: str) -> str:
    return f"magi.conversation.{owner}.{conversation_id}.turn.{case_id}"


def cleared(owner: str, conversation_id: str) -> str:
    return f"magi.conversation.{owner}.{conversation_id}.cleared"


def spend(key_id: str, day: str) -> str:
    return f"magi.spend.{key_id}.{day}"


def case_id_in(subject: str) -> str:
    return subject.split(".", 3)[2]


def of(event: Event) -> str:
    match event:
        case events.CaseOpened():
            return case(event.case_id, "opened")
        case events.Handoff():
            return case(event.case_id, f"handoff.{event.to_agent}.{event.seat}.{event.round}")
        case events.AgentStart():
            return seat(event.case_id, event.seat, event.round, "start")
        case events.Delta():
            return seat(event.case_id, event.seat, event.round, "text")
        case events.Verdict() | events.Response() | events.NoResponse():
            return seat(event.case_id, event.seat, event.round, "answer")
        case events.AgentComplete():
            return seat(event.case_id, event.seat, event.round, "done")
        case events.Ruled():
            return case(event.case_id, "final")
        case events.CaseClosed():
            return case(event.case_id, "closed")
        case _:
            assert_never(event)
