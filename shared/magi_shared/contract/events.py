"""The events of a case, as they are stored. A reader adds `seq`, the log's sequence."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from magi_shared.contract.base import Frozen, now
from magi_shared.contract.errors import Problem
from magi_shared.contract.request import Mode, Request
from magi_shared.contract.result import Final, Result, Usage, Vote
from magi_shared.contract.seats import Seat


class CaseEvent(Frozen):
    type: str
    case_id: str
    ts: datetime = Field(default_factory=now)


class CaseOpened(CaseEvent):
    type: Literal["case_opened"] = "case_opened"
    request: Request | None = Field(description="Null if the request was refused")
    conversation_id: str
    owner: str
    seats: tuple[Seat, ...]
    deadline: datetime


class Handoff(CaseEvent):
    type: Literal["handoff"] = "handoff"
    id: str
    from_agent: str
    to_agent: str
    intent: Mode
    seat: str
    round: int = 1
    deadline: datetime


class SeatEvent(CaseEvent):
    agent: str
    seat: str
    round: int = 1


class AgentStart(SeatEvent):
    """A new attempt voids the agent's unfinished text."""

    type: Literal["agent_start"] = "agent_start"
    attempt: int


class Delta(SeatEvent):
    """A piece of the agent's visible analysis, or of the model's extended thinking."""

    type: Literal["thinking", "reasoning"]
    content: str


class Conclusion(SeatEvent):
    """How a seat's work ended. There is one for each seat and round."""

    usage: Usage = Usage()
    notice: str | None = None


class Verdict(Conclusion):
    type: Literal["verdict"] = "verdict"
    data: Vote


class Response(Conclusion):
    """A whole answer, in chat mode or to a follow-up."""

    type: Literal["response", "followup"]
    content: str


class NoResponse(Conclusion):
    """Why a seat gave no answer. It does not end the case."""

    type: Literal["error"] = "error"
    error: Problem


class AgentComplete(SeatEvent):
    type: Literal["agent_complete"] = "agent_complete"
    attempt: int


class Ruled(CaseEvent):
    type: Literal["final"] = "final"
    data: Final


class CaseClosed(CaseEvent):
    """Exactly one for each case, and the last that a client is sent."""

    type: Literal["case_closed"] = "case_closed"
    data: Result


Answer = Verdict | Response | NoResponse
Event = CaseOpened | Handoff | AgentStart | Delta | Answer | AgentComplete | Ruled | CaseClosed

EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])


def silence(case_id: str, seat: Seat, mode: Mode, model: str | None, cause: Problem) -> Answer:
    """What stands for a seat that failed: an abstention if it was to vote, else an error."""
    if mode == "judge":
        vote = Vote.abstention(seat.name, model, cause)
        return Verdict(case_id=case_id, agent=seat.agent, seat=seat.name, data=vote)
    return NoResponse(case_id=case_id, agent=seat.agent, seat=seat.name, error=cause)
