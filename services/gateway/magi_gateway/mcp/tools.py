"""The tools: what each takes, does and gives. None lets an agent approve or rule on anything."""

import asyncio
import time
from abc import abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Protocol

import anyio
from pydantic import Field

from magi_shared.contract.ballots import BallotTerms
from magi_shared.contract.base import AnyCase, Frozen, Strict
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Problem
from magi_shared.contract.request import Context, Filled, Id, OnSplit, Request, Rule, to_request
from magi_shared.contract.result import Result, Usage, Vote, Wait
from magi_shared.domain.wording import position

Json = dict[str, Any]

_GRACE_S = 2


class Backend(Protocol):
    """Where one caller's cases are heard. Each method may raise a `Refusal`."""

    async def ask(self, request: Request) -> None: ...
    def events(self, case_id: str) -> AsyncGenerator[Json]: ...
    async def result(self, case_id: str) -> Result: ...
    async def cancel(self, case_id: str) -> Result: ...
    async def councils(self) -> Sequence[Council]: ...


@dataclass(frozen=True)
class CallContext:
    backend: Backend
    progress: Callable[[str], Awaitable[None]]
    began: float
    """By the monotonic clock. The client's timeout runs from here, and not from the asking."""
    case_id: str
    """For the case that it opens, unless its arguments name one."""
    withdraws: bool
    """If the call is cut off, its case is cancelled."""


class Standing(Frozen):
    """A case as it stands."""

    case_id: str
    status: str = Field(description="running, waiting (for a person), completed, failed, cancelled")
    approved: bool = Field(description="True for a completed case that was approved, and no other")
    verdict: str | None = Field(
        description="approved, rejected, chosen or held. Null with no ruling"
    )
    choice: str | None = Field(description="The option that was chosen")
    scores: dict[str, float] | None = Field(description="On a rubric: each criterion's median")
    score: float | None = Field(description="What those come to, from 0 to 1")
    summary: str | None = Field(description="The ruling in words, dissent included")
    decided_by: str | None = Field(description="council, precedent, person or expiry")
    votes: list[Vote]
    response: str | None = Field(description="The answer to a follow-up")
    waiting: Wait | None
    error: Problem | None
    notice: str | None = Field(description="A caveat to pass on to the user")
    usage: Usage
    next: str | None = Field(description="What to do, while there is no outcome")

    @classmethod
    def of(cls, result: Result) -> "Standing":
        final = result.ruling
        again = f"call get_case with the case_id {result.case_id}"
        next = {
            "running": f"There is no outcome yet. Do not ask again: {again}.",
            "waiting": f"A person must act. Give the user the url in `waiting`, and later {again}.",
        }
        return cls(
            **result.model_dump(include=set(cls.model_fields) - {"votes"}),
            approved=result.approved,
            verdict=final.verdict if final else None,
            choice=final.choice if final else None,
            scores=final.scores if final else None,
            score=final.score if final else None,
            summary=final.summary if final else None,
            decided_by=final.decided_by if final else None,
            votes=result.final.agent_verdicts if result.final else result.votes,
            next=next.get(result.status),
        )


class Councils(Frozen):
    councils: list[Council]


class McpTool(Strict):
    """Its fields are its arguments, and its docstring is what a model is told of it."""

    gives: ClassVar[type[Frozen]] = Standing
    reads_only: ClassVar[bool] = False

    @abstractmethod
    async def run(self, call: CallContext) -> Frozen: ...


CaseId = Annotated[Id, Field(description="From an earlier result")]
Patience = Annotated[
    float,
    Field(ge=0, le=3600, description="Seconds to wait for the outcome. Keep it below your timeout"),
]


class AskCouncil(McpTool, BallotTerms):
    """Put a question to the council, and get its ruling with each seat's reasons.

    The question is one of yes or no. To pick among alternatives, give them as `options`. To
    grade a piece of work, give a `rubric` and its `pass_mark`.

    If it takes longer than `wait_s`, the status is `running`: come back with get_case.
    """

    question: Filled = Field(description="What is to be approved, chosen or graded")
    context: Context = Field(None, description="Material to judge, such as a diff or a plan")
    council: str | None = Field(None, description="One from list_councils")
    rule: Annotated[Rule | None, AnyCase] = Field(None, description="Else the council's own")
    on_split: Annotated[OnSplit | None, AnyCase] = Field(
        None, description="If the seats disagree: count the votes, debate, or wait for a person"
    )
    case_id: Id | None = Field(None, description="The same id and question gives the same case")
    wait_s: Patience = 45

    async def run(self, call: CallContext) -> Standing:
        fields = self.model_dump(exclude={"wait_s"}, exclude_none=True)
        return await _hear(call, fields, self.wait_s)


class FollowUp(McpTool):
    """Ask about a ruling, such as why a seat dissented. This never changes the ruling."""

    case_id: CaseId
    question: Filled
    wait_s: Patience = 45

    async def run(self, call: CallContext) -> Standing:
        ruled = await call.backend.result(self.case_id)
        about = {"mode": "followup", "conversation_id": ruled.conversation_id}
        return await _hear(call, about | {"question": self.question}, self.wait_s)


class GetCase(McpTool):
    """Fetch a case. If it is still running or waiting, this waits up to `wait_s` for its end."""

    reads_only = True
    case_id: CaseId
    wait_s: Patience = 45

    async def run(self, call: CallContext) -> Standing:
        result = await call.backend.result(self.case_id)
        if result.status in ("running", "waiting"):
            # Whoever comes back to a waiting case knows that it waits, and wants what follows.
            result = await _await(call, self.case_id, self.wait_s, or_waiting=not result.waiting)
        return Standing.of(result)


class CancelCase(McpTool):
    """Withdraw a case that is still running or waiting."""

    case_id: CaseId

    async def run(self, call: CallContext) -> Standing:
        return Standing.of(await call.backend.cancel(self.case_id))


class ListCouncils(McpTool):
    """List the councils that ask_council can convene, with their seats and rules."""

    gives = Councils
    reads_only = True

    async def run(self, call: CallContext) -> Councils:
        return Councils(councils=list(await call.backend.councils()))


TOOLS: dict[str, type[McpTool]] = {
    "ask_council": AskCouncil,
    "follow_up": FollowUp,
    "get_case": GetCase,
    "cancel_case": CancelCase,
    "list_councils": ListCouncils,
}


async def _hear(call: CallContext, fields: Json, wait_s: float) -> Standing:
    case_id: str = fields.get("case_id") or call.case_id
    request = to_request(fields | {"case_id": case_id, "stream": False})
    try:
        await call.backend.ask(request)
        await call.progress(f"Case {case_id} is filed")
        return Standing.of(await _await(call, case_id, wait_s, or_waiting=True))
    except asyncio.CancelledError:
        if call.withdraws:
            with anyio.move_on_after(_GRACE_S, shield=True), suppress(Exception):
                await call.backend.cancel(case_id)
        raise


async def _await(call: CallContext, case_id: str, wait_s: float, *, or_waiting: bool) -> Result:
    """The result at the close, or so far at the end of `wait_s`."""
    with suppress(TimeoutError):
        async with (
            asyncio.timeout(call.began + wait_s - time.monotonic()),
            aclosing(call.backend.events(case_id)) as events,
        ):
            async for event in events:
                if event["type"] == "case_closed":
                    return Result.model_validate(event["data"])
                if news := _news(event):
                    await call.progress(news)
                waits = or_waiting and event["type"] == "waiting"
                if waits and (result := await call.backend.result(case_id)).waiting:
                    return result
    return await call.backend.result(case_id)


def _news(event: Json) -> str | None:
    match event:
        case {"type": "agent_start", "seat": seat, "round": round}:
            return f"{seat} is studying it" + (f" again, in round {round}" if round > 1 else "")
        case {"type": "tool_use", "seat": seat}:
            return f"{seat} is using a tool"
        case {"type": "verdict", "seat": seat, "data": vote}:
            return f"{seat}: {position(Vote.model_validate(vote))}"
        case {"type": "waiting", "reason": reason}:
            return f"Waiting for a person ({reason})"
    return None
