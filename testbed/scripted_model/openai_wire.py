"""OpenAI's chat completions."""

import base64
import json
import re
import secrets
from itertools import takewhile
from typing import Any

from testbed.scripted_model.history_rules import blocks_of
from testbed.scripted_model.rules import openai_objections
from testbed.scripted_model.script import Json, Reply, Result, Seen, Use, tokens
from testbed.scripted_model.wire import cut, error_for, text_of

FINISH = {"end_turn": "stop", "tool_use": "tool_calls", "refusal": "content_filter"}


class OpenAI:
    content_type = "text/event-stream"

    def __init__(self, model: str, body: Json) -> None:
        self.model, self.body = model, body

    def objection(self) -> str | None:
        return next(openai_objections(self.body), None)

    def seen(self) -> Seen:
        body = self.body
        said = [(m["role"], text_of(m.get("content"))) for m in body["messages"]]
        system = "\n".join(text for role, text in said if role == "system")
        messages = [(role, text) for role, text in said if role in ("user", "assistant")]
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        if schema is None and (told := re.search(r"only JSON, of this schema: (.*)\Z", system)):
            schema = json.loads(told[1])
        tools = {t["function"]["name"]: t["function"]["parameters"] for t in body.get("tools", ())}
        calls = {c["id"]: c["function"] for m in body["messages"] for c in m.get("tool_calls", ())}
        words = [*(text for _, text in said), *(call["arguments"] for call in calls.values())]
        size = tokens("".join(words) + (json.dumps(body["tools"]) if tools else ""))
        latest = takewhile(lambda m: m["role"] != "assistant", reversed(body["messages"]))
        results = [_result(m, calls) for m in reversed(list(latest)) if m["role"] == "tool"]
        files = [_file(p) for m in body["messages"] for p in blocks_of(m) if p["type"] != "text"]
        return Seen(body, self.model, system, messages, schema, tools, results, files, size)

    def error(self, status: int, message: str | None) -> Json:
        _, _, code, usual = error_for(status)
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": message or usual, "type": kind, "param": None, "code": code}}

    def opening(self, seen: Seen) -> bytes:
        return self._choice({"role": "assistant", "content": ""})

    def deltas(self, reply: Reply) -> tuple[list[bytes], list[bytes], list[bytes]]:
        return (
            [self._choice({"reasoning_content": piece}) for piece in cut(reply.reasoning, 2)],
            [self._choice({"content": piece}) for piece in cut(reply.text, reply.deltas)],
            [piece for index, use in enumerate(reply.uses) for piece in self._use(index, use)],
        )

    def error_event(self, message: str | None) -> bytes:
        return f"data: {json.dumps(self.error(529, message))}\n\n".encode()

    def ping(self) -> bytes:
        return b": keep-alive\n\n"

    def closing(self, seen: Seen, reply: Reply) -> bytes:
        end = self._choice({}, FINISH.get(reply.stop_reason, "length"))
        if self.body.get("stream_options", {}).get("include_usage"):
            # "length" stands for both limits. Only the count tells which one was met.
            limit = self.body.get("max_completion_tokens") or self.body.get("max_tokens")
            spent = limit if limit and reply.stop == "max_tokens" else reply.output_tokens
            usage = {"prompt_tokens": seen.input_tokens, "completion_tokens": spent}
            usage["total_tokens"] = seen.input_tokens + spent
            end += self._chunk(choices=[], usage=usage)
        return end + b"data: [DONE]\n\n"

    def _choice(self, delta: Json, finish: str | None = None) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def _chunk(self, **fields: Any) -> bytes:
        chunk = {"id": "chatcmpl-scripted", "object": "chat.completion.chunk", "created": 0}
        return f"data: {json.dumps({**chunk, 'model': self.model, **fields})}\n\n".encode()

    def _use(self, index: int, use: Use) -> list[bytes]:
        id = f"call_{secrets.token_hex(12)}" if use.id is None else use.id
        first = {"type": "function", "function": {"name": use.name, "arguments": ""}}
        parts: list[Json] = [first | ({"id": id} if id else {})]
        parts += [{"function": {"arguments": piece}} for piece in cut(use.arguments, 2)]
        return [self._choice({"tool_calls": [{"index": index, **part}]}) for part in parts]


def _file(part: Json) -> tuple[str, bytes]:
    url = part["file"]["file_data"] if part["type"] == "file" else part["image_url"]["url"]
    media_type, _, data = url.removeprefix("data:").partition(";base64,")
    return media_type, base64.b64decode(data)


def _result(message: Json, calls: dict[str, Json]) -> Result:
    """The format has no flag for a failure, so a client says it in words."""
    name, content = calls[message["tool_call_id"]]["name"], text_of(message["content"])
    return Result(name, content.removeprefix("Error: "), content.startswith("Error: "))
