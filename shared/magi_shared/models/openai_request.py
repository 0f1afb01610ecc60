"""A call in the words of OpenAI's chat completions. Pure."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator

from magi_shared.models import schemas
from magi_shared.models.bodies import translated
from magi_shared.models.material import PDF, attached
from magi_shared.models.tool_calls import parameters
from magi_shared.models.vocabulary import Attachment, Call, Json, Message, ToolCall, ToolSpec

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
        output = {"name": "answer", "strict": True, "schema": schemas.for_openai(call.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": output}
    messages = [{"role": "system", "content": system}] if system else []
    for index, message in enumerate(call.messages):
        # These servers cache a prompt's start by themselves.
        messages += translated(message, _messages) if index else _messages(message, call.material)
    return body | {"messages": messages}


def spelt(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": json.dumps(call.input, ensure_ascii=False)}
    return {"id": call.id, "type": "function", "function": function}


def _tool(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": parameters(tool)}
    return {"type": "function", "function": function}


def _messages(message: Message, material: str = "") -> Iterator[Json]:
    for result in message.results:
        content = f"Error: {result.content}" if result.is_error else result.content
        yield {"role": "tool", "tool_call_id": result.id, "content": content}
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
    url = f"data:{part.media_type};base64,{b64encode(part.data).decode()}"
    if part.media_type == PDF:
        return {"type": "file", "file": {"filename": "attachment.pdf", "file_data": url}}
    return {"type": "image_url", "image_url": {"url": url}}
