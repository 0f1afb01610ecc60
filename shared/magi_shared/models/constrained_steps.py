"""Tool calls for models that cannot be trusted to make them.

The tools are described in the prompt, and a grammar holds each reply to one call or to the final
answer. So nothing depends on the model's chat template, which often has no place for a call.
"""

import json
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing
from dataclasses import replace
from itertools import takewhile

from pydantic_core import from_json

from magi_shared.contract.result import Usage
from magi_shared.models.material import fenced
from magi_shared.models.openai_request import in_words
from magi_shared.models.prompting import prompt
from magi_shared.models.replies import unfenced
from magi_shared.models.schemas import outline
from magi_shared.models.tool_calls import new_id, parameters
from magi_shared.models.vocabulary import (
    Call,
    Chunk,
    Json,
    Message,
    ModelFailure,
    ReplyEnd,
    Text,
    ToolCall,
    ToolSpec,
)

# Without a note on where it stands and a plain choice to stop, a small model never stops.
_NOTE = {"type": "string", "maxLength": 300}


async def constrained(
    stream: Callable[[Call], AsyncGenerator[Chunk]], call: Call
) -> AsyncGenerator[Chunk]:
    """What `stream` would give for this call, if its model called tools as it should."""
    written, spent = [], Usage()
    try:
        async with aclosing(stream(_without_tools(call))) as chunks:
            async for chunk in chunks:
                if isinstance(chunk, Usage):
                    spent = chunk
                elif isinstance(chunk, Text):
                    written.append(chunk.content)
                    yield Text("")
                else:
                    yield chunk
    except ModelFailure:
        yield spent
        raise
    text, calls = _read("".join(written))
    for last in (Text(text), ReplyEnd(calls), spent):
        yield last


def _without_tools(call: Call) -> Call:
    tools = [replace(tool, schema=outline(parameters(tool))) for tool in call.tools]
    answer = outline(call.schema or {"type": "string"})
    how = prompt("steps").format(tools="\n".join(map(_listed, tools)), answer=_sketch(answer))
    steps = [_step_schema(False, tool={"const": t.name}, arguments=t.schema) for t in tools]
    return replace(
        call,
        system=f"{call.system}\n\n{how}",
        messages=tuple(_as_text(call)),
        schema={"anyOf": [*steps, _step_schema(True, answer=answer)]},
        tools=(),
        steady=True,
    )


def _step_schema(done: bool, **rest: Json) -> Json:
    fields = {"note": _NOTE, "done": {"const": done}, **rest}
    return {"type": "object", "properties": fields, "required": list(fields)}


def _listed(tool: ToolSpec) -> str:
    """A small model fills in every argument that it is shown, so the optional ones stand apart."""
    fields, required = tool.schema["properties"], tool.schema.get("required", ())
    needed = {"properties": {k: v for k, v in fields.items() if k in required}}
    optional = {"properties": {k: v for k, v in fields.items() if k not in required}}
    line = f"- {tool.name} {_sketch(needed)}: {' '.join(tool.description.split())}"
    return f"{line} Only if needed, add {_sketch(optional)}" if optional["properties"] else line


def _sketch(schema: Json) -> str:
    """A schema in a third of the tokens, each of which a processor takes long to read."""
    if "properties" in schema:
        fields = (
            f'"{name}": {_sketch(field)}'
            + (f" = {json.dumps(field['default'])}" if "default" in field else "")
            + (f" ({field['description']})" if "description" in field else "")
            for name, field in schema["properties"].items()
        )
        return f"{{{', '.join(fields)}}}"
    if "items" in schema:
        return f"[{_sketch(schema['items'])}]"
    if "enum" in schema:
        return " | ".join(map(json.dumps, schema["enum"]))
    if "anyOf" in schema:
        return " | ".join(map(_sketch, schema["anyOf"]))
    return str(schema.get("type", "any"))


def _as_text(call: Call) -> Iterator[Message]:
    """The history as if the model had always answered in steps."""
    names = {each.id: each.name for message in call.messages for each in message.calls}
    before_calls = takewhile(lambda message: not message.calls, call.messages)
    first_asked = [message for message in before_calls if message.role == "user"][-1]
    for message in call.messages:
        if message.role == "assistant":
            yield Message("assistant", "\n".join(_steps_in(message)))
            continue
        results = [
            prompt("step_result").format(
                tool=names.get(each.id), result=fenced("context", in_words(each))
            )
            for each in message.results
        ]
        # Unless it is told this, a small model answers as if it had looked.
        reminder = prompt("first_step") if message is first_asked else ""
        content = "\n\n".join(filter(None, [*results, message.content, reminder]))
        yield replace(message, content=content, results=())


def _steps_in(message: Message) -> Iterator[str]:
    steps: list[Json] = [
        {"note": message.content, "done": False, "tool": each.name, "arguments": each.input}
        for each in message.calls
    ]
    for step in steps or [{"note": "", "done": True, "answer": message.content}]:
        yield json.dumps(step, ensure_ascii=False)


def _read(reply: str) -> tuple[str, tuple[ToolCall, ...]]:
    """A server that ignored the grammar may have sent anything, and that stays plain text."""
    try:
        step = from_json(unfenced(reply), allow_inf_nan=False)
    except ValueError:
        return reply, ()
    match step:
        case {"done": False, "tool": str(name), "arguments": dict(arguments)}:
            return str(step.get("note", "")), (ToolCall(new_id(), name, arguments),)
        case {"done": True, "answer": answer}:
            return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False), ()
    return reply, ()
