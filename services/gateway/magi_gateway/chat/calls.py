"""A tool call as a client sees it. Pure.

`providerExecuted` is false only while it is the client's turn to run the call. That is what
fires `onToolCall`, so a browser's tool cannot start before its approval, nor again on a resume.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pydantic import JsonValue
from pydantic_core import from_json

from magi_gateway.chat.chunks import Chunk, speaker_of
from magi_gateway.chat.messages import ToolPart
from magi_shared.contract.events import InputResponse, ToolOutput, ToolUse
from magi_shared.contract.pending import Supplied

HELD_UP: JsonValue = {"magi": "waiting"}
"""Stands in for the output of a call that waits behind another, such as a sub-agent's.
The SDK sends no approval while any call of the step lacks an output."""


@dataclass
class ToolCallParts:
    id: str
    use: ToolUse
    held: ToolPart | None
    """The client's own copy, if an earlier response gave it one."""
    reply: InputResponse | None = None
    _has_output: bool = False

    @property
    def in_browser(self) -> bool:
        return self.use.runs_in == "browser"

    def begin(self) -> Iterator[Chunk]:
        yield self._input("start", ours=not self.in_browser)
        if not self.in_browser:
            yield self._input("available")

    def progress(self, data: JsonValue) -> Iterator[Chunk]:
        self._has_output = True
        yield self._chunk("output-available", output=data, preliminary=True)

    def ask_approval(self, approval_id: str) -> Iterator[Chunk]:
        # Asking twice would wipe an answer that was given while this response ran.
        if self.held and self.held.approval and self.held.approval.id == approval_id:
            return
        if self.in_browser or self.held or self._has_output:
            yield self._input("available")
        yield self._chunk("approval-request", approvalId=approval_id)

    def ask_output(self) -> Iterator[Chunk]:
        held = self.held
        if not (held and held.state == "input-available" and not held.provider_executed):
            yield self._input("available", ours=False)

    def hold_up(self) -> Iterator[Chunk]:
        yield from self._late_input()
        yield self._chunk("output-available", output=HELD_UP, providerExecuted=True)

    def end(self, result: ToolOutput) -> Iterator[Chunk]:
        approval = self.held.approval if self.held else None
        if result.denied and approval and approval.approved is False:
            yield self._chunk("output-denied")
        elif result.is_error:
            # Also for another's denial: `output-denied` is valid only beside the client's own.
            yield from self.fail(
                result.output.partition("\n")[0] if result.denied else result.output
            )
        else:
            output = self.reply.output if self.reply and self.in_browser else _parsed(result.output)
            yield from self._late_input()
            yield self._chunk("output-available", output=output, providerExecuted=True)

    def fail(self, why: str) -> Iterator[Chunk]:
        yield from self._late_input()
        yield self._chunk("output-error", errorText=why, providerExecuted=True)

    def supplied(self) -> Supplied | None:
        """The output that the client has put on its copy."""
        match self.held:
            case ToolPart(state="output-error", error_text=why):
                return Supplied(output=why or "It failed in the client", is_error=True)
            case ToolPart(state="output-available", preliminary=None | False, output=output):
                return None if output == HELD_UP else Supplied(output=output)
        return None

    def _late_input(self) -> Iterator[Chunk]:
        if self.in_browser and not self.held:
            yield self._input("available")

    def _input(self, stage: str, *, ours: bool = True) -> Chunk:
        about = speaker_of(self.use) | {"runs_in": self.use.runs_in}
        if self.use.subagent_id:
            about["subagent_id"] = self.use.subagent_id
        chunk = self._chunk(
            f"input-{stage}",
            toolName=self.use.tool,
            providerExecuted=ours,
            providerMetadata={"magi": about},
        )
        return chunk | {"input": self.use.input} if stage == "available" else chunk

    def _chunk(self, kind: str, **fields: object) -> Chunk:
        return {"type": f"tool-{kind}", "toolCallId": self.id, **fields}


def _parsed(output: str) -> object:
    """The log has a tool's output as the model read it, as text."""
    with suppress(ValueError):
        if output.startswith(("{", "[")):
            return from_json(output, allow_inf_nan=False)
    return output
