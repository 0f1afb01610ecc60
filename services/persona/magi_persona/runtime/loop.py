"""The loop: call the model, answer its tool calls, and save, until it has an answer."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

from pydantic_core import to_json

from magi_persona.runtime.dispatch import answer_calls, recall_announced
from magi_persona.runtime.interruptions import HandBack
from magi_persona.runtime.run import Run
from magi_shared.models.model_caller import NOTHING
from magi_shared.models.tool_calls import with_decoded_arguments
from magi_shared.models.vocabulary import Call, Message, Reasoning, Text


async def work(run: Run, visible: Callable[[str], str] = str) -> str:
    """`visible` picks what to show out of a step's text so far."""
    if run.checkpoints and (saved := await run.checkpoints.load()):
        run.thread = saved
        await recall_announced(run)
    frame = framed(run)
    while (answer := run.thread.answer) is None:
        if run.checkpoints and run.seat.stopping():
            raise HandBack
        if run.thread.messages[-1].calls:
            await answer_calls(run)
        else:
            await _step(run, frame, visible)
    return answer


def framed(run: Run) -> Call:
    """All of a call but its messages. It stays the same from step to step, as caches need."""
    prompts = filter(None, [run.brief.system, *(each.prompt() for each in run.middleware)])
    tools = tuple(tool.spec for tool in run.tools.values())
    return replace(
        run.brief, system="\n\n".join(prompts), messages=(), tools=tools, cache=bool(tools)
    )


def fingerprint(call: Call) -> str:
    told = [call.system, call.tools, call.web_search, call.schema, call.thinking, call.material]
    return hashlib.sha256(to_json(told)).hexdigest()


async def _step(run: Run, frame: Call, visible: Callable[[str], str]) -> None:
    def keep(chunk: Text | Reasoning) -> Text | Reasoning | None:
        for each in run.middleware:
            if not (passed := each.on_chunk(run, chunk)):
                return None
            chunk = passed
        return chunk

    thread, writer = run.thread, run.seat.writer
    call = replace(frame, messages=tuple(thread.messages))
    for each in run.middleware:
        call = await each.before_model(run, call)
    thread.adopt(call.messages, fingerprint(call) if run.checkpoints else "")
    thread.hear()

    caller = run.seat.caller.aside() if run.depth else run.seat.caller
    # Counted as it starts, or sub-agents side by side would all take the last step allowed.
    writer.steps += 1
    said = await caller.call(replace(call, messages=tuple(thread.messages)), visible, keep)
    thread.step += 1
    thread.context_tokens, thread.unfinished = said.tokens, said.end.unfinished
    text = said.text if said.text.strip() or said.end.calls else NOTHING
    offered = {tool.name: tool for tool in call.tools}
    calls = tuple(
        with_decoded_arguments(each, offered[each.name]) if each.name in offered else each
        for each in said.end.calls
    )
    message = spoken = Message("assistant", text, calls, native=said.end.native)
    # At once, so that these are its last words should a hook stop the work.
    thread.messages.append(message)
    for each in run.middleware:
        message = await each.after_model(run, message)
        thread.messages[-1] = message if message == spoken else replace(message, native=())
    thread.mark = writer.last
    run.announced.clear()
    if run.checkpoints:
        writer.report_cost()
    await run.save()
