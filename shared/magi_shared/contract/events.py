"""The events of a case, as they are stored. A reader adds `seq`, the log's sequence."""

from datetime import datetime
from typing import Annotated, Any, Literal, TypedDict

from pydantic import Field, JsonValue, TypeAdapter
from pydantic_core import from_json

from magi_shared.contract.base import Frozen, now
from magi_shared.contract.errors import Problem
from magi_shared.contract.later_keys import unset
from magi_shared.contract.request import Mode, OpenedRequest, tolerant
from magi_shared.contract.result import Final, Result, Usage, Vote
from magi_shared.contract.seats import Seat


class CaseEvent(Frozen):
    type: str
    case_id: str
    ts: datetime = Field(default_factory=now)


class CaseOpened(CaseEvent):
    type: Literal["case_opened"] = "case_opened"
    request: Annotated[OpenedRequest, tolerant(OpenedRequest)] | None = Field(
        description="Null if the request was refused"
    )
    conversation_id: str
    owner: str
    seats: tuple[Seat, ...] = Field(description="Those asked first. A `handoff` may add another")
    deadline: datetime
    parent_case_id: str | None = Field(None, description="The case whose agent opened this one")
    context_is_json: bool = Field(
        False, exclude_if=unset, description="The request's `context` was JSON, and is text here"
    )
    about: str | None = Field(
        None, exclude_if=unset, description="As a follow-up's request gave it"
    )

    @property
    def context(self) -> JsonValue:
        """As it was given."""
        text = self.request.context if self.request else None
        return from_json(text) if text and self.context_is_json else text


class Handoff(CaseEvent):
    type: Literal["handoff"] = "handoff"
    id: str
    from_agent: str
    to_agent: str
    intent: str
    mode: Mode = "judge"
    seat: str
    round: int = 1
    leg: int = Field(1, description="Rises each time the seat goes on after a wait")
    deadline: datetime
    background: bool = Field(False, exclude_if=unset, description="It queues with batches")


class SeatEvent(CaseEvent):
    agent: str
    seat: str
    round: int = 1


class Speaker(TypedDict):
    """What each of a seat's events begins with."""

    case_id: str
    agent: str
    seat: str
    round: int


class AgentStart(SeatEvent):
    """A new attempt voids the agent's unfinished text: what followed its last tool event."""

    type: Literal["agent_start"] = "agent_start"
    attempt: int


class Delta(SeatEvent):
    """A piece of the agent's visible analysis, or of the model's extended thinking."""

    type: Literal["thinking", "reasoning"]
    content: str


class ReadingPrompt(SeatEvent):
    """A local model is reading the prompt, and writes nothing until it has."""

    type: Literal["reading"] = "reading"
    tokens_read: int
    tokens: int


class ToolEvent(SeatEvent):
    tool: str
    tool_use_id: str
    subagent_id: str | None = None

    @property
    def identity(self) -> tuple[str, str]:
        """No two events of a step have the same, but for `tool_stream`."""
        return self.type, getattr(self, "approval_id", getattr(self, "input_id", self.tool_use_id))


class ToolUse(ToolEvent):
    type: Literal["tool_use"] = "tool_use"
    input: dict[str, Any]
    runs_in: Literal["server", "browser"] = "server"


class ToolStream(ToolEvent):
    type: Literal["tool_stream"] = "tool_stream"
    data: JsonValue


class ToolOutput(ToolEvent):
    type: Literal["tool_result"] = "tool_result"
    output: str = Field(description="Its first 20,000 characters")
    is_error: bool = False
    denied: bool = Field(False, description="It was not allowed to run")


class ApprovalRequest(ToolEvent):
    type: Literal["approval_request"] = "approval_request"
    approval_id: str
    input: dict[str, Any] = Field(description="The exact arguments that the answer binds")
    expires: datetime
    linked_case_id: str | None = Field(None, description="Where the council could not agree")


class InputRequest(ToolEvent):
    """A tool waits for a person's answer, a client's output or another case's result."""

    type: Literal["input_request"] = "input_request"
    input_id: str
    source: Literal["question", "browser", "case"]
    content: str
    linked_case_id: str | None = None


class ApprovalResponse(CaseEvent):
    type: Literal["approval_response"] = "approval_response"
    approval_id: str
    tool_use_id: str
    approved: bool
    reason: str | None = None
    by: str = Field(description="An owner's name, or `(council)` or `(expiry)`")
    signed: bool = Field(False, exclude_if=unset, description="It follows from `signature` events")


class Signature(CaseEvent):
    """One person's approval, where it takes several. It decides nothing until there are enough."""

    type: Literal["signature"] = "signature"
    pending_id: str
    person: str = Field(description="The owner's name, by which each counts once")
    by: str
    answer: str = Field(description="approve, or an option")
    reason: str | None = None


class InputResponse(CaseEvent):
    type: Literal["input_response"] = "input_response"
    input_id: str
    tool_use_id: str
    output: JsonValue
    is_error: bool = False
    by: str


ReportType = Literal[
    "todos", "progress", "cost", "subagent_start", "subagent_end",
    "evaluation", "nudge", "summary", "file", "note",
]  # fmt: skip


class Report(SeatEvent):
    """How the work is going."""

    type: ReportType
    data: JsonValue
    subagent_id: str | None = None


class Pause(CaseEvent):
    """Of one seat or, with no `seat`, of the whole case."""

    agent: str | None = None
    seat: str | None = None
    round: int = 1
    leg: int = 1
    reason: str
    url: str


class Waiting(Pause):
    """`waiting` is for a person, and `consulting` for another case. No worker is held."""

    type: Literal["waiting", "consulting"] = "waiting"
    ids: tuple[str, ...] = Field((), description="An answer to any of these lets the seat go on")
    seconds_left: float | None = Field(
        None, description="Of the seat's deadline, which stands still"
    )


class Resumed(Pause):
    type: Literal["resumed"] = "resumed"
    deadline: datetime | None = None


class Steer(CaseEvent):
    """A user's word to a running task, which takes effect before its next step."""

    type: Literal["steer"] = "steer"
    action: Literal["pause", "resume", "message"]
    content: str | None = None
    by: str


class Conclusion(SeatEvent):
    """How a seat's work ended. There is one for each seat and round."""

    usage: Usage = Usage()
    model: str | None = None
    notice: str | None = None


class Verdict(Conclusion):
    type: Literal["verdict"] = "verdict"
    data: Vote


class Response(Conclusion):
    """A whole answer, in chat mode, to a follow-up or at the end of a task."""

    type: Literal["response", "followup"]
    content: str


class NoResponse(Conclusion):
    """Why a seat gave no answer. It does not end the case."""

    type: Literal["error"] = "error"
    error: Problem
    content: str | None = Field(None, description="The last words of a task that was stopped")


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
Reply = ApprovalResponse | InputResponse
Event = (
    CaseOpened | Handoff | AgentStart | Delta | Answer | AgentComplete | Ruled | CaseClosed
    | ToolUse | ToolStream | ToolOutput | ApprovalRequest | InputRequest | Reply
    | ReadingPrompt | Report | Waiting | Resumed | Steer | Signature
)  # fmt: skip

EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])


def failed_answer(
    case_id: str, seat: Seat, mode: Mode, model: str | None, cause: Problem, round: int = 1
) -> Answer:
    """What stands for a seat that failed: an abstention if it was to vote, else an error."""
    speaker = Speaker(case_id=case_id, agent=seat.agent, seat=seat.name, round=round)
    if mode == "judge":
        return Verdict(**speaker, data=Vote.abstention(seat.name, model, cause))
    return NoResponse(**speaker, error=cause)
