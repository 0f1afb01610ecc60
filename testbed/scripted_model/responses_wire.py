"""OpenAI's Responses API. A request is checked and read as the chat completion that it equals."""

import json
import secrets
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from testbed.scripted_model.openai_wire import OpenAI
from testbed.scripted_model.script import Json, Reply, Seen
from testbed.scripted_model.wire import cut, text_of

_INCOMPLETE = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}


class Responses(OpenAI):
    def __init__(self, model: str, body: Json) -> None:
        super().__init__(model, _as_chat(body))
        self._asked = body

    def objection(self) -> str | None:
        items: list[Json] = self._asked.get("input", [])
        for item, after in zip(items, [*items[1:], {}], strict=False):
            if item.get("type") == "reasoning":
                if not item.get("encrypted_content"):
                    return "Item not found. Items are not persisted when `store` is set to false"
                if after.get("type") not in ("function_call", "message"):
                    return "A reasoning item was provided without its required following item"
        for name in {"messages", "max_tokens", "response_format"} & self._asked.keys():
            return f"Unsupported parameter: '{name}'"
        return super().objection()

    def seen(self) -> Seen:
        return replace(super().seen(), body=self._asked)

    def opening(self, seen: Seen) -> bytes:
        return _event("created", response={"status": "in_progress"})

    def deltas(self, reply: Reply) -> tuple[list[bytes], list[bytes], list[bytes]]:
        thought, text = [], []
        if reply.reasoning:
            sealed = "reasoning.encrypted_content" in self._asked.get("include", ())
            item = {"type": "reasoning", "summary": [], "encrypted_content": "sealed" * sealed}
            thought = _item(item, "reasoning_summary_text", cut(reply.reasoning, 2))
        if reply.text:
            content = [{"type": "output_text", "text": reply.text, "annotations": []}]
            message = {"type": "message", "role": "assistant", "content": content}
            text = _item(message, "output_text", cut(reply.text, reply.deltas))
        calls = []
        for use in reply.uses:
            call = {"call_id": secrets.token_hex(8), "name": use.name, "arguments": use.arguments}
            pieces = cut(use.arguments, 2)
            calls += _item({"type": "function_call", **call}, "function_call_arguments", pieces)
        return thought, text, calls

    def error_event(self, message: str | None) -> bytes:
        return _event("failed", response={"error": {"code": "server_error", "message": message}})

    def closing(self, seen: Seen, reply: Reply) -> bytes:
        spent = self._asked["max_output_tokens"] if reply.stop == "max_tokens" else None
        usage = {"input_tokens": seen.input_tokens, "output_tokens": spent or reply.output_tokens}
        if reason := _INCOMPLETE.get(reply.stop):
            unfinished = {"usage": usage, "incomplete_details": {"reason": reason}}
            return _event("incomplete", response=unfinished)
        return _event("completed", response={"usage": usage})


def _event(kind: str, **fields: Any) -> bytes:
    data = json.dumps({"type": f"response.{kind}", **fields})
    return f"event: response.{kind}\ndata: {data}\n\n".encode()


def _item(item: Json, kind: str, deltas: list[str]) -> list[bytes]:
    item = item | {"id": secrets.token_hex(8)}
    pieces = [_event(f"{kind}.delta", delta=delta) for delta in deltas] or [b""]
    pieces[0] = _event("output_item.added", item={"type": item["type"]}) + pieces[0]
    pieces[-1] += _event("output_item.done", item=item)
    return pieces


def _as_chat(body: Json) -> Json:
    system = {"role": "system", "content": body.get("instructions", "")}
    chat = {"model": body.get("model"), "messages": [system, *_messages(body.get("input", []))]}
    if tools := body.get("tools"):
        chat["tools"] = [{"function": tool} for tool in tools]
    if output := body.get("text", {}).get("format"):
        chat["response_format"] = {"json_schema": output}
    return chat


def _messages(items: list[Json]) -> list[Json]:
    messages: list[Json] = []
    for item in items:
        match item.get("type", "message"):
            case "message":
                messages.append({"role": item["role"], "content": _content(item)})
            case "function_call":
                if messages[-1]["role"] != "assistant":
                    messages.append({"role": "assistant", "content": ""})
                call = {"id": item["call_id"], "type": "function", "function": item}
                messages[-1].setdefault("tool_calls", []).append(call)
            case "function_call_output":
                said = {"tool_call_id": item["call_id"], "content": item["output"]}
                messages.append({"role": "tool", **said})
    return messages


def _content(message: Json) -> str | list[Json]:
    content = message["content"]
    return text_of(content) if message["role"] == "assistant" else list(_parts(content))


def _parts(parts: list[Json]) -> Iterator[Json]:
    for part in parts:
        match part["type"]:
            case "input_text":
                yield {"type": "text", "text": part["text"]}
            case "input_image":
                yield {"type": "image_url", "image_url": {"url": part["image_url"]}}
            case "input_file":
                yield {"type": "file", "file": part}
