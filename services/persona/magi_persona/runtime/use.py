"""One call of a tool, and what it can wait for while holding no worker.

A wait unwinds the call. When the answer is in, the tool is entered again from its start, and this
time the same wait returns.
"""

import asyncio
import hashlib
import json
import threading
from functools import partial
from typing import TypedDict

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from magi_persona.runtime.interruptions import Suspended, ToolError
from magi_persona.runtime.run import Run
from magi_shared.admission.patience import when_admitted
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.events import (
    ApprovalRequest,
    InputRequest,
    InputResponse,
    Reply,
    Speaker,
    ToolOutput,
    ToolStream,
    ToolUse,
)
from magi_shared.contract.oversight import Expires, Oversight
from magi_shared.contract.pending import FOR_PEOPLE, Kind, Pending, pending_id
from magi_shared.contract.request import Request
from magi_shared.contract.result import Result
from magi_shared.contract.waiting import shortened
from magi_shared.domain.case_state import WORKER, Link, page_of
from magi_shared.models.vocabulary import Json, ToolCall

_PATIENCE_S = 30
"""How long a linked case waits for room in a queue or under a cap."""
MAX_HOPS = 4


class _About(Speaker, TypedDict):
    tool: str
    tool_use_id: str
    subagent_id: str | None


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class Use:
    def __init__(self, run: Run, call: ToolCall) -> None:
        self.run, self.call = run, call
        self.about = _About(
            **run.seat.writer.speaker,
            tool=call.name,
            tool_use_id=call.id,
            subagent_id=run.subagent_id,
        )
        self._loop, self._thread = asyncio.get_running_loop(), threading.get_ident()

    @property
    def input(self) -> Json:
        return self.call.input

    @property
    def token(self) -> str:
        """The same if this very call is made again after a crash: a key for doing a thing once."""
        return digest(self.about, self.run.step, self.call.input)

    def progress(self, data: object) -> None:
        """Tell the user how it is going, from any thread."""
        event = ToolStream(**self.about, data=to_jsonable_python(data))
        if threading.get_ident() == self._thread:
            self.run.seat.writer.add(event)
        else:
            self._loop.call_soon_threadsafe(self.run.seat.writer.add, event)

    async def ask_person(self, question: str) -> str:
        """The answer of the case's owner."""
        answer = await self._input("question", digest(self.token, question), question)
        return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)

    async def ask_browser(self) -> JsonValue:
        summary = f"{self.call.name} is to run in the browser"
        return await self._input("browser", digest(self.token, "browser"), summary)

    async def consult(self, request: Request) -> Result:
        """Open a linked case, for the council or for another agent, and wait for its result."""
        token = digest(self.token, request.sha256())
        if not await self.reply_to(token):
            await self._open(request, token, awaited=True)
        return Result.model_validate(await self._input("case", token, request.question))

    async def hand_on(self, request: Request) -> str:
        """Open a linked case, and give its id without waiting for it."""
        return await self._open(request, digest(self.token, request.sha256()), awaited=False)

    async def reply_to(self, token: str) -> Reply | None:
        return await retry_forever(lambda: self.run.seat.bus.cases.reply(self.run.case_id, token))

    def announce(self, event: ToolUse | ToolOutput | ApprovalRequest | InputRequest) -> None:
        if event.identity not in self.run.announced:
            self.run.announced.add(event.identity)
            self.run.seat.writer.add(event)

    async def post(
        self, kind: Kind, token: str, summary: str, linked_case_id: str | None = None
    ) -> Pending:
        """Put it on the list of what is waited for."""
        seat = self.run.seat
        oversight = seat.oversight if kind in FOR_PEOPLE else Oversight()
        limit = oversight.expires or Expires(after=seat.approval_timeout_s)
        pending = Pending(
            id=pending_id(self.run.case_id, token),
            kind=kind,
            case_id=self.run.case_id,
            owner=seat.claim.owner,
            summary=shortened(summary, 4000),
            url=page_of(self.run.case_id, seat.settings.public_url),
            agent=self.run.agent,
            tool=self.call.name,
            tool_use_id=self.call.id,
            input=self.input,
            linked_case_id=linked_case_id,
            # A linked case has its own deadline.
            expires=None if kind == "case" else limit.from_now(),
            approvers=seat.oversight.approvers,
            notify=oversight.notify,
        )
        await seat.writer.flush()
        await retry_forever(lambda: seat.bus.pending.post(pending))
        return pending

    async def _input(self, source: Kind, token: str, content: str) -> JsonValue:
        match await self.reply_to(token):
            case InputResponse(is_error=True, output=output):
                raise ToolError(output if isinstance(output, str) else json.dumps(output))
            case InputResponse(output=output):
                return output
        linked = _linked_id(token) if source == "case" else None
        pending = await self.post(source, token, content, linked)
        asked = {"input_id": pending.id, "source": source, "content": pending.summary}
        self.announce(InputRequest.model_validate(self.about | asked | {"linked_case_id": linked}))
        raise Suspended(source, pending.id)

    async def _open(self, request: Request, token: str, *, awaited: bool) -> str:
        seat = self.run.seat
        claim = seat.claim
        agents = (*(claim.parent.agents if claim.parent else ()), self.run.agent)
        path = " → ".join(agents)
        if len(agents) > MAX_HOPS:
            raise ToolError(f"The work has been handed on {MAX_HOPS} times already: {path}")
        if request.mode == "task" and (request.agent or WORKER) in agents:
            raise ToolError(f"That would go round in a circle: {path} → {request.agent or WORKER}")
        link = Link(
            case_id=claim.case_id,
            agents=agents,
            awaited_as=pending_id(claim.case_id, token) if awaited else None,
            tool_use_id=self.call.id,
        )
        request = request.model_copy(update={"case_id": _linked_id(token)})
        admit = partial(seat.admission.admit, daily_usd=claim.daily_usd, parent=link)
        await when_admitted(lambda: admit(request, claim.owner, claim.key_id), _PATIENCE_S)
        return _linked_id(token)


def _linked_id(token: str) -> str:
    return f"linked-{token}"
