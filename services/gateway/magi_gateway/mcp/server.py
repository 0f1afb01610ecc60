"""The tools on the official SDK, for either transport.

It is the SDK's low-level server, because its other one drops an unknown argument unseen, and a
misspelt `rule` must not weaken a gate.
"""

import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from itertools import count
from pathlib import Path

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from pydantic import ValidationError

from magi_gateway.mcp.tools import TOOLS, Backend, CallContext
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import ErrorBody, Refusal, explain, quote
from magi_shared.contract.request import new_id

_INSTRUCTIONS = (Path(__file__).parent / "instructions.txt").read_text("utf-8")
_VERSION = version("magi-council")


def case_of(session: str, request_id: object) -> str:
    """The case that a call opens, so that a gateway which never saw the call can cancel it."""
    return sha256(f"{session} {request_id}".encode()).hexdigest()[:32]


def server_for(
    backend: Callable[[], AbstractAsyncContextManager[Backend]], session: str | None = None
) -> Server:
    """`backend` is entered for each call. In a `session`, a cancellation comes separately."""

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_described())

    async def call_tool(
        context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {quote(params.name)}")
        began, steps = time.monotonic(), count(1)

        async def progress(message: str) -> None:
            await context.session.report_progress(next(steps), None, message)

        try:
            tool = TOOLS[params.name].model_validate(params.arguments or {})
        except ValidationError as error:
            return _refused(Refusal("invalid_request", explain(error)))
        case_id = case_of(session, context.request_id) if session else new_id()
        try:
            async with backend() as open_counter:
                call = CallContext(open_counter, progress, began, case_id, withdraws=not session)
                return _given(await tool.run(call))
        except Refusal as refusal:
            return _refused(refusal)

    return Server(
        "magi",
        version=_VERSION,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


@cache
def _described() -> list[types.Tool]:
    described = []
    for name, tool in TOOLS.items():
        takes = tool.model_json_schema()
        described.append(
            types.Tool(
                name=name,
                description=takes.pop("description"),
                input_schema=takes,
                output_schema=tool.gives.model_json_schema(mode="serialization"),
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.reads_only, destructive_hint=name == "cancel_case"
                ),
            )
        )
    return described


def _given(output: Frozen) -> types.CallToolResult:
    text = types.TextContent(text=output.model_dump_json())
    return types.CallToolResult(content=[text], structured_content=output.model_dump(mode="json"))


def _refused(refusal: Refusal) -> types.CallToolResult:
    text = types.TextContent(text=ErrorBody(error=refusal.problem).model_dump_json())
    return types.CallToolResult(content=[text], is_error=True)
