"""A connection to an MCP server that is made again when it is lost. No call is ever sent twice."""

import asyncio
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import anyio
import mcp_types as types
from mcp import Client
from mcp.shared.exceptions import MCPError
from pydantic_core import to_json

from magi_persona.config.mcp_server import McpServer
from magi_persona.runtime.interruptions import ToolError
from magi_persona.tools.mcp_transport import Transport
from magi_shared.models.vocabulary import Json

_NEVER_RUN = (types.INVALID_PARAMS, types.INVALID_REQUEST, types.METHOD_NOT_FOUND)
_MOST_PAGES = 100
_PROGRESS_AT_ANY_PACE = 100


class _Session:
    """The SDK's client must be entered and left by one task, so it has a task of its own."""

    def __init__(self, transport: Transport) -> None:
        self.transport, self.calls = transport, 0
        self._client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._scope = anyio.CancelScope()
        self._fault: Exception = ConnectionError("it was closed")
        self.task = asyncio.create_task(self._hold())

    async def client(self) -> Client:
        either: list[asyncio.Future[Any]] = [self._client, self.task]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if self.task.done():
            raise self._fault
        return self._client.result()

    @property
    def began(self) -> bool:
        return self._client.done()

    def end(self) -> None:
        self._scope.cancel()

    async def _hold(self) -> None:
        about = types.Implementation(name="magi", version=version("magi-council"))
        try:
            with self._scope:
                # What a call did stands, even if its result does not fit the server's own schema.
                async with Client(
                    self.transport.open(),
                    client_info=about,
                    cache=None,
                    validate_tool_results=False,
                ) as client:
                    self._client.set_result(client)
                    await anyio.sleep_forever()
        except Exception as fault:
            self._fault = fault


class McpLink:
    def __init__(self, name: str, server: McpServer) -> None:
        self._name, self._server = name, server
        self._session: _Session | None = None
        self._holding: set[asyncio.Task[None]] = set()

    async def listing(self) -> list[types.Tool]:
        return (await self._reach())[1]

    async def call(self, tool: str, arguments: Json, progress: Callable[[Json], None]) -> str:
        # A server that died while idle shows it here, where trying again can do no harm.
        try:
            session, _ = await self._reach()
        except ToolError as error:
            raise ToolError(f"{error} The call was not made.") from None
        session.calls += 1
        try:
            client = await session.client()
            result = await client.call_tool(tool, arguments, progress_callback=_Pace(progress))
        except Exception as fault:
            cause = _cause(session.transport, fault)
            if isinstance(fault, MCPError) and fault.code in _NEVER_RUN:
                raise ToolError(f"The MCP server {self._name} refused the call: {cause}") from None
            raise ToolError(
                f"The MCP server {self._name} failed during the call ({cause}). Whether it took "
                "effect is unknown. It was not run again: find out before you repeat it."
            ) from None
        finally:
            session.calls -= 1
        if result.is_error:
            raise ToolError(session.transport.without_secrets(_text(result)) or "The tool failed.")
        return _text(result)

    async def aclose(self) -> None:
        if self._session:
            self._drop(self._session)
        await asyncio.gather(*self._holding)

    async def _reach(self) -> tuple[_Session, list[types.Tool]]:
        while True:
            session = self._session = self._session or self._begin()
            had_begun = session.began
            try:
                async with asyncio.timeout(self._server.start_timeout_s):
                    return session, await _list(await session.client())
            except Exception as fault:
                # Calls in flight find out for themselves. The server may only be busy with them.
                if not session.calls:
                    self._drop(session)
                if session.calls or not had_begun:
                    raise self._unreachable(session.transport, fault) from None

    def _begin(self) -> _Session:
        session = _Session(Transport(self._name, self._server))
        self._holding.add(session.task)
        session.task.add_done_callback(self._holding.discard)
        return session

    def _drop(self, session: _Session) -> None:
        session.end()
        if self._session is session:
            self._session = None

    def _unreachable(self, transport: Transport, fault: Exception) -> ToolError:
        cause = _cause(transport, fault)
        if isinstance(fault, TimeoutError):
            cause = f"no answer in {self._server.start_timeout_s:g} s, its start_timeout_s"
        said = f" Its last words: {transport.last_words!r}." if transport.last_words else ""
        return ToolError(f"The MCP server {self._name} cannot be reached: {cause}.{said}")


class _Pace:
    """Every report is stored, so after the first hundred only one a second is passed on."""

    def __init__(self, report: Callable[[Json], None]) -> None:
        self._report, self._count, self._last = report, 0, 0.0

    async def __call__(self, progress: float, total: float | None, message: str | None) -> None:
        if self._count < _PROGRESS_AT_ANY_PACE or time.monotonic() >= self._last + 1:
            self._count, self._last = self._count + 1, time.monotonic()
            told = {"progress": progress, "total": total, "message": message and message[:2000]}
            self._report({name: value for name, value in told.items() if value is not None})


async def _list(client: Client) -> list[types.Tool]:
    tools, cursor = [], None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            return tools
    raise ValueError(f"its list of tools has over {_MOST_PAGES} pages")


def _text(result: types.CallToolResult) -> str:
    if not result.content and result.structured_content is not None:
        return to_json(result.structured_content).decode()
    return "\n".join(map(_words, result.content))


def _words(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text, uri=uri)):
            return f"{uri}:\n{text}"
        case types.ResourceLink(name=name, uri=uri):
            return f"{name}: {uri}"
    return f"[The tool gave {block.type} content, which you cannot be shown.]"


def _cause(transport: Transport, fault: BaseException) -> str:
    while isinstance(fault, BaseExceptionGroup):
        fault = fault.exceptions[0]
    words = ", ".join(filter(None, [transport.refusal, str(fault) or type(fault).__name__]))
    return " ".join(transport.without_secrets(words).split())[:300].rstrip(".")
