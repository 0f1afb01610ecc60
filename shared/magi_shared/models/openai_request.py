"""A call in the words of OpenAI's chat completions. Pure."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from magi_shared.models.tool_calls import parameters
from magi_shared.models.vocabulary import Call, Json, Message, ToolCall, ToolSpec

OPENAI_S_OWN = re.compile(r"(openai/)?(gpt-\d|o\d)")


def request(model_id: str, call: Call) -> Json:
    body: Json = {"model": model_id, "stream": True, "stream_options": {"include_usage": True}}
    system = call.system
    if call.tools:
        body["tools"] = [_tool(tool) for tool in call.tools]
    if call.schema is not None and call.tools and not OPENAI_S_OWN.match(model_id):
        # Other servers hold all output to the schema's grammar, which leaves no way to call a tool.
        system += f"\n\nYour final answer is only JSON, of this schema: {json.dumps(call.schema)}"
    elif call.schema is not None:
        output = {"name": "answer", "strict": True, "schema": _strict(call.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": output}
    opening = [{"role": "system", "content": system}] if system else []
    return body | {"messages": opening + [m for said in call.messages for m in _messages(said)]}


def spelt(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": json.dumps(call.input, ensure_ascii=False)}
    return {"id": call.id, "type": "function", "function": function}


def _tool(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": parameters(tool)}
    return {"type": "function", "function": function}


def _messages(message: Message) -> Iterator[Json]:
    for result in message.results:
        content = f"Error: {result.content}" if result.is_error else result.content
        yield {"role": "tool", "tool_call_id": result.id, "content": content}
    said: Json = {"role": message.role, "content": message.content}
    if message.calls:
        said["tool_calls"] = [spelt(call) for call in message.calls]
    if message.content or not message.results:
        yield said | next((own for own in message.native if "role" in own), {})


def _strict(schema: Mapping[str, Any]) -> Json:
    """Strict mode wants every object closed, and all of its fields required."""
    strict = {keyword: value for keyword, value in schema.items() if keyword != "default"}
    for keyword in strict.keys() & {"properties", "$defs"}:
        strict[keyword] = {name: _strict(child) for name, child in strict[keyword].items()}
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(child) for child in strict["anyOf"]]
    if "items" in strict:
        strict["items"] = _strict(strict["items"])
    if strict.get("type") == "object":
        strict |= {"additionalProperties": False, "required": list(strict.get("properties", ()))}
    return strict
