"""The client for programs without an event loop."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import aclosing, contextmanager
from functools import partial
from typing import Any, TypeVar

from anyio.from_thread import BlockingPortal, start_blocking_portal

from magi._client import Client, Event
from magi_shared.contract.result import Result

T = TypeVar("T")


class BlockingClient:
    """`Client`, with the same arguments and methods. It holds nothing open between calls."""

    def __init__(
        self, url: str | None = None, *, api_key: str | None = None, patience_s: float = 60
    ) -> None:
        self._client = partial(Client, url, api_key=api_key, patience_s=patience_s)

    def ask(self, question: str, **fields: Any) -> Result:
        return self._call(lambda client: client.ask(question, **fields))

    def stream(self, question: str, **fields: Any) -> Generator[Event]:
        return self._iterate(lambda client: client.stream(question, **fields))

    def submit(self, question: str, **fields: Any) -> str:
        return self._call(lambda client: client.submit(question, **fields))

    def events(self, case_id: str, after: int = 0) -> Generator[Event]:
        return self._iterate(lambda client: client.events(case_id, after))

    def wait(self, case_id: str) -> Result:
        return self._call(lambda client: client.wait(case_id))

    def result(self, case_id: str) -> Result:
        return self._call(lambda client: client.result(case_id))

    def cancel(self, case_id: str) -> Result:
        return self._call(lambda client: client.cancel(case_id))

    def attach(self, name: str, data: bytes) -> str:
        return self._call(lambda client: client.attach(name, data))

    def approve(self, approval_id: str, approved: bool, reason: str | None = None) -> None:
        self._call(lambda client: client.approve(approval_id, approved, reason))

    def rule(self, case_id: str, verdict: str, reason: str) -> Result:
        return self._call(lambda client: client.rule(case_id, verdict, reason))

    def overrule(self, case_id: str, reason: str, verdict: str | None = None) -> Result:
        return self._call(lambda client: client.overrule(case_id, reason, verdict))

    def _call(self, method: Callable[[Client], Awaitable[T]]) -> T:
        with self._connected() as (portal, client):
            return portal.call(method, client)

    def _iterate(self, method: Callable[[Client], AsyncGenerator[Event]]) -> Generator[Event]:
        with (
            self._connected() as (portal, client),
            portal.wrap_async_context_manager(aclosing(method(client))) as events,
        ):
            while event := portal.call(_next, events):
                yield event

    @contextmanager
    def _connected(self) -> Generator[tuple[BlockingPortal, Client]]:
        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(self._client()) as client,
        ):
            yield portal, client


async def _next(events: AsyncGenerator[Event]) -> Event | None:
    return await anext(events, None)
