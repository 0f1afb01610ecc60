"""OpenAI's Responses API: a call in its words, and its stream of events. Pure."""

import json
from collections.abc import Iterator

from magi_shared.contract.model_options import ModelOptions
from magi_shared.models.material import PDF, attached
from magi_shared.models.openai_answer import status_of
from magi_shared.models.openai_request import asking_for, data_url, in_words, output_format
from magi_shared.models.prices import Tokens
from magi_shared.models.thinking import OpenAIThinking
from magi_shared.models.tool_calls import new_id, parameters, read_call
from magi_shared.models.vocabulary import (
    Attachment,
    Call,
    Json,
    Message,
    Piece,
    Reasoning,
    ReplyEnd,
    Retraction,
    Text,
    ToolCall,
)

_OWN = "response_items"
_FINISH = {"max_output_tokens": "length", "content_filter": "content_filter"}


def request(model_id: str, call: Call, options: ModelOptions, thinking: OpenAIThinking) -> Json:
    """Nothing is stored at OpenAI, so the model's reasoning comes and goes back encrypted."""
    body: Json = {
        "model": model_id,
        "stream": True,
        "store": False,
        "max_output_tokens": thinking.max_tokens,
        "instructions": call.system,
        "input": [
            item
            for index, message in enumerate(call.messages)
            for item in _items(message, "" if index else call.material)
        ],
    }
    if thinking.reasons:
        body["include"] = ["reasoning.encrypted_content"]
    if thinking.effort:
        body["reasoning"] = {"effort": thinking.effort}
    if call.schema is not None and options.json_schema:
        body["text"] = {"format": {"type": "json_schema", **output_format(call.schema)}}
    elif call.schema is not None:
        body["instructions"] += asking_for(call.schema)
    if call.tools:
        # Here a tool is strict unless it says otherwise, which would require every argument.
        plain = {"type": "function", "strict": False}
        body["tools"] = [
            plain | {"name": t.name, "description": t.description, "parameters": parameters(t)}
            for t in call.tools
        ]
    return body


def _items(message: Message, material: str) -> Iterator[Json]:
    if own := next((block[_OWN] for block in message.native if _OWN in block), None):
        yield from own
        return
    for result in message.results:
        yield {"type": "function_call_output", "call_id": result.id, "output": in_words(result)}
    parts = [part for part in (*attached(message), material, message.content) if part]
    if parts:
        content = message.content if message.role == "assistant" else list(map(_part, parts))
        yield {"role": message.role, "content": content}
    yield from map(_spelt, message.calls)


def _part(part: str | Attachment) -> Json:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    if part.media_type == PDF:
        return {"type": "input_file", "filename": "attachment.pdf", "file_data": data_url(part)}
    return {"type": "input_image", "image_url": data_url(part), "detail": "auto"}


def _spelt(call: ToolCall) -> Json:
    arguments = json.dumps(call.input, ensure_ascii=False)
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}


class ResponsesAnswer:
    """It tells how the answer ended in the terms of chat completions."""

    def __init__(self, call: Call, tokens: Tokens) -> None:
        self.finish: str | None = None
        self.done = False
        self.refusal = ""
        self.error: tuple[int, Json] | None = None
        self._call, self._tokens = call, tokens
        self._items: list[Json] = []

    def read(self, event: Json) -> list[Piece]:
        match event["type"].removeprefix("response."):
            case "output_text.delta":
                return [Text(event["delta"])]
            case "reasoning_summary_text.delta" | "reasoning_text.delta":
                return [Reasoning(event["delta"])]
            case "refusal.delta":
                self.refusal += event["delta"]
            case "output_item.added" if event["item"]["type"] == "message" and self._has("message"):
                # Under a schema, what came before was commentary.
                return [Text("\n\n") if self._call.schema is None else Retraction()]
            case "output_item.done":
                self._items.append(event["item"])
            case "completed" | "incomplete" | "failed":
                self._end(event["response"])
            case "error":
                self.error = status_of(event.get("error") or event), event
            case "keepalive":
                return []
        return [Text("")]

    @property
    def calls_tools(self) -> bool:
        return self._has("function_call")

    def end(self) -> ReplyEnd:
        calls, items = [], []
        for item in self._items:
            if item["type"] == "function_call":
                cut_off = self.finish == "length" and item is self._items[-1]
                calls.append(read_call(new_id(), item["name"], item["arguments"], cut_off=cut_off))
                item = item | _spelt(calls[-1])
            items.append(item)
        # Reasoning that nothing follows is refused when it is sent back.
        while items and items[-1]["type"] == "reasoning":
            items.pop()
        return ReplyEnd(tuple(calls), ({_OWN: items},) if items else ())

    def _has(self, kind: str) -> bool:
        return any(item["type"] == kind for item in self._items)

    def _end(self, response: Json) -> None:
        usage, tokens = response.get("usage") or {}, self._tokens
        details = usage.get("input_tokens_details") or {}
        tokens.input = int(usage.get("input_tokens") or 0)
        tokens.output = int(usage.get("output_tokens") or 0)
        tokens.cache_read = int(details.get("cached_tokens") or 0)
        tokens.cache_write = int(details.get("cache_write_tokens") or 0)
        if error := response.get("error"):
            self.error = status_of(error), {"error": error}
        elif unfinished := response.get("incomplete_details"):
            self.finish = _FINISH.get(unfinished.get("reason"), "error")
        else:
            self.finish = "stop"
