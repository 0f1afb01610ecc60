"""A call in the words of OpenAI's chat completions. Pure."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from typing import Any

from magi_shared.contract.model_options import NO_OPTIONS, ModelOptions
from magi_shared.models import schemas
from magi_shared.models.bodies import translated
from magi_shared.models.material import PDF, attached
from magi_shared.models.thinking import OpenAIThinking
from magi_shared.models.tool_calls import parameters
from magi_shared.models.vocabulary import (
    Attachment,
    Call,
    Json,
    Message,
    ToolCall,
    ToolResult,
    ToolSpec,
)

OPENAI_S_OWN = re.compile(r"(openai/)?(gpt-\d|o\d)")
_EFFORT_WITH_TOOLS = re.compile(r"gpt-5(?!\.([4-9]|\d\d))|o\d")


def request(
    model_id: str, call: Call, options: ModelOptions = NO_OPTIONS, *, by_grammar: bool = False
) -> Json:
    """`by_grammar` says that the server enforces any schema, and not only OpenAI's subset."""
    body: Json = {"model": model_id, "stream": True}
    if options.stream_options:
        body["stream_options"] = {"include_usage": True}
    if call.tools:
        body["tools"] = [_tool(tool) for tool in call.tools]
    system = call.system
    # Other servers hold all output to the schema's grammar, which leaves no way to call a tool.
    enforceable = not call.tools or options.reasons or OPENAI_S_OWN.match(model_id)
    if call.schema is not None and enforceable and options.json_schema:
        output = output_format(call.schema, strict=not by_grammar)
        body["response_format"] = {"type": "json_schema", "json_schema": output}
    elif call.schema is not None:
        system += asking_for(call.schema)
    messages = [{"role": "system", "content": system}] if system else []
    for index, message in enumerate(call.messages):
        # These servers cache a prompt's start by themselves.
        messages += translated(message, _messages) if index else _messages(message, call.material)
    return body | {"messages": messages}


def thinking_fields(model_id: str, call: Call, thinking: OpenAIThinking) -> Json:
    if not thinking.reasons:
        return {"max_tokens": thinking.max_tokens} | ({"temperature": 0.2} if call.steady else {})
    fields: Json = {"max_completion_tokens": thinking.max_tokens}
    # From GPT-5.4 on, this route refuses an effort beside tools.
    if thinking.effort and (not call.tools or _EFFORT_WITH_TOOLS.match(model_id)):
        fields["reasoning_effort"] = thinking.effort
    return fields


def output_format(schema: Mapping[str, Any], *, strict: bool = True) -> Json:
    """Strict mode takes only an object, so a union is left to a grammar."""
    strict = strict and "anyOf" not in schema
    return {
        "name": "answer",
        "strict": strict,
        "schema": schemas.for_openai(schema) if strict else schemas.for_grammar(schema),
    }


def asking_for(schema: Mapping[str, Any]) -> str:
    """What ends the system prompt where a schema cannot be enforced."""
    return f"\n\nYour final answer is only JSON, of this schema: {json.dumps(schema)}"


def data_url(file: Attachment) -> str:
    return f"data:{file.media_type};base64,{b64encode(file.data).decode()}"


def in_words(result: ToolResult) -> str:
    """These formats have no flag for a failure."""
    return f"Error: {result.content}" if result.is_error else result.content


def spelt(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": json.dumps(call.input, ensure_ascii=False)}
    return {"id": call.id, "type": "function", "function": function}


def _tool(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": parameters(tool)}
    return {"type": "function", "function": function}


def _messages(message: Message, material: str = "") -> Iterator[Json]:
    for result in message.results:
        yield {"role": "tool", "tool_call_id": result.id, "content": in_words(result)}
    parts = [part for part in (*attached(message), material, message.content) if part]
    texts = [part for part in parts if isinstance(part, str)]
    # Not every server takes a list of parts.
    said: Json = {
        "role": message.role,
        "content": "\n\n".join(texts) if texts == parts else [_part(part) for part in parts],
    }
    if message.calls:
        said["tool_calls"] = [spelt(call) for call in message.calls]
    if parts or not message.results:
        yield said | next((own for own in message.native if "role" in own), {})


def _part(part: str | Attachment) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = data_url(part)
    if part.media_type == PDF:
        return {"type": "file", "file": {"filename": "attachment.pdf", "file_data": url}}
    return {"type": "image_url", "image_url": {"url": url}}
