"""The wire formats: how each reads a call, and how it spells a reply."""

import base64
import json
import struct
import zlib
from typing import Any, Literal, Protocol

from testbed.scripted_model.rules import anthropic_objections, openai_objections
from testbed.scripted_model.script import Json, Reply, Seen

Kind = Literal["text", "thinking"]

# By status: the error's type for Anthropic, for Bedrock and for OpenAI, and a message.
ERRORS = {
    400: ("invalid_request_error", "ValidationException", None, "Invalid request"),
    401: ("authentication_error", "UnrecognizedClientException", "invalid_api_key", "Invalid key"),
    403: ("permission_error", "AccessDeniedException", None, "Not allowed"),
    404: ("not_found_error", "ResourceNotFoundException", "model_not_found", "No such model"),
    429: ("rate_limit_error", "ThrottlingException", "rate_limit_exceeded", "Rate limit reached"),
    500: ("api_error", "InternalServerException", None, "Internal server error"),
    529: ("overloaded_error", "ServiceUnavailableException", None, "Overloaded"),
}


class Wire(Protocol):
    """One call in one format."""

    content_type: str

    def __init__(self, model: str, body: Json) -> None: ...
    def objection(self) -> str | None: ...
    def seen(self) -> Seen: ...
    def error(self, status: int, message: str | None) -> Json: ...
    def opening(self, seen: Seen) -> bytes: ...
    def delta(self, kind: Kind, piece: str) -> bytes: ...
    def error_event(self, message: str | None) -> bytes: ...
    def closing(self, seen: Seen, reply: Reply) -> bytes: ...


def _text(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "".join(block.get("text", "") for block in content or ())


def _error(status: int) -> tuple[str, str, str | None, str]:
    return ERRORS.get(status, ERRORS[500 if status >= 500 else 400])


class Anthropic:
    content_type = "text/event-stream"

    def __init__(self, model: str, body: Json) -> None:
        self.model, self.body = model, body
        self.block: Kind | None = None
        self.index = -1

    def objection(self) -> str | None:
        return next(anthropic_objections(self.model, self.body), None)

    def seen(self) -> Seen:
        messages = [(m["role"], _text(m["content"])) for m in self.body["messages"]]
        schema = self.body.get("output_config", {}).get("format", {}).get("schema")
        return Seen(self.body, self.model, _text(self.body.get("system")), messages, schema)

    def error(self, status: int, message: str | None) -> Json:
        kind, _, _, usual = _error(status)
        return {"type": "error", "error": {"type": kind, "message": message or usual}}

    def opening(self, seen: Seen) -> bytes:
        usage = {"input_tokens": seen.input_tokens, "output_tokens": 1}
        message = {"id": "msg_scripted", "type": "message", "role": "assistant"}
        rest: Json = {"model": self.model, "content": [], "stop_reason": None, "usage": usage}
        return self.event("message_start", message=message | rest)

    def delta(self, kind: Kind, piece: str) -> bytes:
        before = b""
        if kind != self.block:
            before = self._end_block()
            self.block, self.index = kind, self.index + 1
            block = {"type": kind, kind: ""}
            before += self.event("content_block_start", index=self.index, content_block=block)
        return before + self._delta({"type": f"{kind}_delta", kind: piece})

    def error_event(self, message: str | None) -> bytes:
        return self.event("error", error=self.error(529, message)["error"])

    def closing(self, seen: Seen, reply: Reply) -> bytes:
        delta, usage = {"stop_reason": reply.stop}, {"output_tokens": reply.output_tokens}
        end = self.event("message_delta", delta=delta, usage=usage) + self.event("message_stop")
        return self._end_block() + end

    def event(self, kind: str, **fields: Any) -> bytes:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()

    def _delta(self, delta: Json) -> bytes:
        return self.event("content_block_delta", index=self.index, delta=delta)

    def _end_block(self) -> bytes:
        stop = self.event("content_block_stop", index=self.index) if self.block else b""
        if self.block == "thinking":
            return self._delta({"type": "signature_delta", "signature": "c2NyaXB0ZWQ="}) + stop
        return stop


class Bedrock(Anthropic):
    """Anthropic's events in AWS's binary event stream."""

    content_type = "application/vnd.amazon.eventstream"

    def error(self, status: int, message: str | None) -> Json:
        return {"message": message or _error(status)[3]}

    def error_event(self, message: str | None) -> bytes:
        headers = {":message-type": "exception", ":exception-type": "serviceUnavailableException"}
        return self._frame(headers, self.error(529, message))

    def event(self, kind: str, **fields: Any) -> bytes:
        event = base64.b64encode(json.dumps({"type": kind, **fields}).encode()).decode()
        return self._frame({":message-type": "event", ":event-type": "chunk"}, {"bytes": event})

    def _frame(self, headers: dict[str, str], payload: Json) -> bytes:
        head = b"".join(
            struct.pack(f">B{len(k)}sBH{len(v)}s", len(k), k.encode(), 7, len(v), v.encode())
            for k, v in headers.items()
        )
        body = json.dumps(payload).encode()
        frame = struct.pack(">II", len(head) + len(body) + 16, len(head))
        frame += struct.pack(">I", zlib.crc32(frame)) + head + body
        return frame + struct.pack(">I", zlib.crc32(frame))


class OpenAI:
    content_type = "text/event-stream"

    def __init__(self, model: str, body: Json) -> None:
        self.model, self.body = model, body

    def objection(self) -> str | None:
        return next(openai_objections(self.body), None)

    def seen(self) -> Seen:
        said = [(m["role"], _text(m["content"])) for m in self.body["messages"]]
        system = "\n".join(text for role, text in said if role == "system")
        messages = [(role, text) for role, text in said if role != "system"]
        schema = self.body.get("response_format", {}).get("json_schema", {}).get("schema")
        return Seen(self.body, self.model, system, messages, schema)

    def error(self, status: int, message: str | None) -> Json:
        _, _, code, usual = _error(status)
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": message or usual, "type": kind, "param": None, "code": code}}

    def opening(self, seen: Seen) -> bytes:
        return self._choice({"role": "assistant", "content": ""})

    def delta(self, kind: Kind, piece: str) -> bytes:
        return self._choice({"content" if kind == "text" else "reasoning_content": piece})

    def error_event(self, message: str | None) -> bytes:
        return f"data: {json.dumps(self.error(529, message))}\n\n".encode()

    def closing(self, seen: Seen, reply: Reply) -> bytes:
        finish = {"end_turn": "stop", "refusal": "content_filter"}.get(reply.stop, "length")
        end = self._choice({}, finish)
        if self.body.get("stream_options", {}).get("include_usage"):
            # "length" stands for both limits. Only the count tells which one was met.
            limit = self.body.get("max_completion_tokens") or self.body.get("max_tokens")
            spent = limit if limit and reply.stop == "max_tokens" else reply.output_tokens
            usage = {"prompt_tokens": seen.input_tokens, "completion_tokens": spent}
            end += self._chunk(choices=[], usage=usage)
        return end + b"data: [DONE]\n\n"

    def _choice(self, delta: Json, finish: str | None = None) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def _chunk(self, **fields: Any) -> bytes:
        chunk = {"id": "chatcmpl-scripted", "object": "chat.completion.chunk", "created": 0}
        return f"data: {json.dumps({**chunk, 'model': self.model, **fields})}\n\n".encode()
