"""A capability that an agent's file can switch on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from magi_persona.runtime.tool import Tool
from magi_shared.contract.base import Strict
from magi_shared.models.vocabulary import Call, Message, Reasoning, Text, ToolCall, ToolResult

if TYPE_CHECKING:
    from magi_persona.runtime.run import Run


class Middleware(Strict):
    """Its fields are its settings. One object serves every case, so state goes in `run.state`.

    Hooks run in the order of the agent's file, and again for a step that a crash cut short.
    """

    in_subagents: ClassVar[bool] = True

    def tools(self) -> Sequence[Tool]:
        return ()

    def prompt(self) -> str:
        """Added to the system prompt."""
        return ""

    async def before_model(self, run: "Run", call: Call) -> Call:
        """The messages of the call that is returned become the history."""
        return call

    def on_chunk(self, run: "Run", chunk: Text | Reasoning) -> Text | Reasoning | None:
        return chunk

    async def after_model(self, run: "Run", message: Message) -> Message:
        """A message with no calls ends the work, unless a hook then calls `run.tell`."""
        return message

    async def before_tool(self, run: "Run", call: ToolCall) -> ToolCall | ToolResult:
        """A result answers in the tool's place. Approval comes later, on the call as changed."""
        return call

    async def after_tool(self, run: "Run", call: ToolCall, result: ToolResult) -> ToolResult:
        return result
