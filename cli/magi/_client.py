"""The asynchronous client."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime
from typing import Any, Self
from uuid import uuid4

from pydantic import BaseModel, ConfigDict

from magi._connection import Connection, MagiError
from magi_shared.contract.ballots import folded
from magi_shared.contract.errors import Problem, quote
from magi_shared.contract.pending import split_id
from magi_shared.contract.request import is_id
from magi_shared.contract.result import SIDE_OF, Result


class Event(BaseModel):
    """One event of a case. Its other fields, such as `attempt`, are attributes too."""

    model_config = ConfigDict(frozen=True, extra="allow")

    type: str
    case_id: str
    seq: int
    ts: datetime
    agent: str | None = None
    content: str | None = None
    data: Any = None
    error: Problem | None = None

    @property
    def result(self) -> Result | None:
        """The result, on `case_closed`."""
        return Result.model_validate(self.data) if self.type == "case_closed" else None


class Client:
    """Asks a MAGI gateway, by default MAGI_URL with MAGI_API_KEY.

    Once it has reached the gateway, it waits out an outage of up to `patience_s` and resumes.
    `fields` are the other fields of a request, such as `context` and `rule`.
    """

    def __init__(
        self, url: str | None = None, *, api_key: str | None = None, patience_s: float = 60
    ) -> None:
        self._connection = Connection(url, api_key, patience_s=patience_s)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def ask(self, question: str, **fields: Any) -> Result:
        """The result, once the case closes or waits for a person. Act on `result.approved`."""
        return await settled(self, await self.submit(question, **fields))

    async def stream(self, question: str, **fields: Any) -> AsyncGenerator[Event]:
        """Ask, and yield the case's events."""
        async with aclosing(self.events(await self.submit(question, **fields))) as events:
            async for event in events:
                yield event

    async def submit(self, question: str, **fields: Any) -> str:
        """Ask, and give the case's id as soon as the request is stored."""
        # With an id of our own, sending it again cannot make a second case.
        case_id = fields["case_id"] if fields.get("case_id") is not None else uuid4().hex
        request = fields | {"question": question, "case_id": case_id}
        # An older gateway would refuse this as a field, and ignores it as a parameter.
        hints = {"stream": request.pop("stream")} if request.get("stream") is False else None
        await self._connection.request("POST", "cases", json=request, params=hints)
        return str(case_id)

    def events(self, case_id: str, after: int = 0) -> AsyncGenerator[Event]:
        """Every event with a `seq` past `after`, once and in order, ending with `case_closed`."""
        return self._events(f"{_path(case_id)}/events", after)

    async def wait(self, case_id: str) -> Result:
        """The result, once the case has closed, however long it waits for a person."""
        # A cursor past the end of the log leaves only `case_closed` to be sent.
        [closed] = [event async for event in self.events(case_id, after=2**63 - 1)]
        return Result.model_validate(closed.data)

    async def result(self, case_id: str) -> Result:
        """The result so far."""
        response = await self._connection.request("GET", _path(case_id))
        return Result.model_validate_json(response.content)

    async def cancel(self, case_id: str) -> Result:
        """Stop a case. If it is already decided, the error's code is `conflict`."""
        response = await self._connection.request("POST", f"{_path(case_id)}/cancel")
        return Result.model_validate_json(response.content)

    async def attach(self, name: str, data: bytes) -> str:
        """Upload text, an image or a PDF, and give its id for a request's `attachments`."""
        named = {"name": name}
        response = await self._connection.request("POST", "attachments", params=named, content=data)
        return str(response.json()["id"])

    async def approve(self, approval_id: str, approved: bool, reason: str | None = None) -> None:
        """Allow or deny a tool call. If it has another answer, the error's code is `conflict`."""
        if not split_id(approval_id):
            raise MagiError("invalid_request", f"{quote(approval_id)} is not an approval's id")
        decision = {"approved": approved, "reason": reason}
        await self._connection.request("POST", f"approvals/{approval_id}", json=decision)

    async def rule(self, case_id: str, verdict: str, reason: str) -> Result:
        """Rule on a case that waits for a person, with `approve`, `reject` or an option's name.

        If more people must approve, the result is still waiting.
        """
        return await self._decide(case_id, "ruling", answer_fields(verdict, reason))

    async def overrule(self, case_id: str, reason: str, verdict: str | None = None) -> Result:
        """Set a closed ruling aside, for `verdict` or else for its opposite."""
        return await self._decide(case_id, "overruling", answer_fields(verdict, reason))

    async def _decide(self, case_id: str, route: str, fields: dict[str, str]) -> Result:
        response = await self._connection.request("POST", f"{_path(case_id)}/{route}", json=fields)
        if response.status_code == 202:
            return await self.result(case_id)
        return Result.model_validate_json(response.content)

    async def _events(self, path: str, after: int) -> AsyncGenerator[Event]:
        async with aclosing(self._connection.events(path, after)) as stream:
            async for data in stream:
                event = Event.model_validate_json(data)
                yield event
                if event.type == "case_closed":
                    return


def client_over(connection: Connection) -> Client:
    """For the command, whose connection can do what a URL and a key cannot say."""
    client = Client.__new__(Client)
    client._connection = connection
    return client


async def settled(client: Client, case_id: str) -> Result:
    """The result, once the case closes or waits for a person."""
    async with aclosing(client._events(f"{_path(case_id)}/events?brief=true", 0)) as events:
        async for event in events:
            result = event.result or await client.result(case_id)
            if result.waiting:
                break
    return result


def answer_fields(verdict: str | None, reason: str) -> dict[str, str]:
    if verdict is None:
        return {"reason": reason}
    key = "verdict" if folded(verdict) in (*SIDE_OF, *SIDE_OF.values()) else "choice"
    return {key: verdict, "reason": reason}


def _path(case_id: str) -> str:
    if not is_id(case_id):
        raise MagiError("invalid_request", f"{quote(case_id)} is not a case id")
    return f"cases/{case_id}"
