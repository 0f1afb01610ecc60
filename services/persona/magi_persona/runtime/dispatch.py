"""Answering a message's tool calls: through the hooks and the gate, side by side."""

import asyncio
from dataclasses import replace

import structlog
from pydantic_core import to_json

from magi_persona.runtime import approval_gate
from magi_persona.runtime.interruptions import Suspended, ToolError
from magi_persona.runtime.run import Run
from magi_persona.runtime.seat_writer import SeatWriter
from magi_persona.runtime.tool import Tool
from magi_persona.runtime.use import Use
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.events import ToolOutput, ToolUse
from magi_shared.jobs import cancel
from magi_shared.models.vocabulary import ModelFailure, ToolCall, ToolResult

_AT_ONCE = 16
_MAX_INPUT_BYTES = 400_000
_MAX_RESULT_CHARS = 400_000


async def answer_calls(run: Run) -> None:
    calls = [_within_limit(call) for call in run.thread.messages[-1].calls]
    for call in calls:
        tool = run.tools.get(call.name)
        use = Use(run, call)
        place = "browser" if tool and not tool.run else "server"
        use.announce(ToolUse.model_validate(use.about | {"input": call.input, "runs_in": place}))
    room = asyncio.Semaphore(_AT_ONCE)
    answering = [asyncio.create_task(_answer(run, call, room)) for call in calls]
    try:
        waits = [wait for wait in await asyncio.gather(*answering) if wait]
    finally:
        await cancel(*(task for task in answering if not task.done()))
    if waits:
        raise Suspended.together(waits)
    await run.seat.writer.flush()
    run.thread.close_calls()


async def recall_announced(run: Run) -> None:
    """So that a step taken up again repeats none of its events."""
    if run.thread.messages[-1].calls:
        events = await run.seat.writer.tool_events(after=run.thread.mark)
        run.announced = {e.identity for e in events if e.subagent_id == run.subagent_id}


def _within_limit(call: ToolCall) -> ToolCall:
    if len(to_json(call.input)) <= _MAX_INPUT_BYTES:
        return call
    return replace(call, input={}, fault="they are over 400 kB")


async def _answer(run: Run, call: ToolCall, room: asyncio.Semaphore) -> Suspended | None:
    if not (result := run.thread.results.get(call.id)):
        try:
            async with room:
                result = await _through_hooks(run, call)
        except Suspended as wait:
            return wait
        run.thread.results[call.id] = result
        await run.save()
    use = Use(run, call)
    denied = result.is_error and result.content.startswith(approval_gate.DENIED)
    output = result.content[: SeatWriter.OUTPUT_CHARS]
    use.announce(ToolOutput(**use.about, output=output, is_error=result.is_error, denied=denied))
    return None


async def _through_hooks(run: Run, asked: ToolCall) -> ToolResult:
    call = asked
    for each in run.middleware:
        passed = await each.before_tool(run, call)
        if isinstance(passed, ToolResult):
            result = passed
            break
        call = replace(passed, id=asked.id)
    else:
        result = await _outcome(Use(run, call))
    for each in run.middleware:
        result = await each.after_tool(run, call, result)
    content = result.content
    if len(content) > _MAX_RESULT_CHARS:
        content = f"{content[:_MAX_RESULT_CHARS]}\n[cut: {len(content)} characters in all]"
    return replace(result, id=asked.id, content=content)


async def _outcome(use: Use) -> ToolResult:
    """Whatever goes wrong in a tool goes back to the model."""
    call = use.call
    try:
        if call.fault:
            raise ToolError(f"The arguments could not be read: {call.fault}")
        if not (tool := use.run.tools.get(call.name)):
            raise ToolError(f"There is no tool {quote(call.name)}")
        await approval_gate.require_approval(use, tool)
        output = await _execute(use, tool)
        text = output if isinstance(output, str) else to_json(output, fallback=str).decode()
        return ToolResult(call.id, _encodable(text) or "(no output)")
    except (ToolError, Refusal, ModelFailure) as failure:
        return ToolResult(call.id, _encodable(str(failure)), is_error=True)
    except Exception as fault:
        structlog.get_logger().warning("tool failed", tool=call.name, fault=type(fault).__name__)
        return ToolResult(call.id, _encodable(f"{type(fault).__name__}: {fault}"), is_error=True)


async def _execute(use: Use, tool: Tool) -> object:
    if not tool.run:
        return await use.ask_browser()
    try:
        async with asyncio.timeout(tool.timeout_s) as limit:
            return await tool.run(use)
    except TimeoutError:
        if not limit.expired():
            raise
        raise ToolError(f"Given up after {tool.timeout_s:g} s. It may have had an effect") from None


def _encodable(text: str) -> str:
    """A file's name can hold a lone surrogate, which no checkpoint could store."""
    return text.encode(errors="replace").decode()
