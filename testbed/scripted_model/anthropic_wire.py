"""Anthropic's Messages API, from Anthropic and through Bedrock."""

import base64
import json
import secrets
import struct
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from testbed.scripted_model.history_rules import blocks_of, prefixes, signature
from testbed.scripted_model.prompt_cache import words
from testbed.scripted_model.rules import anthropic_objections
from testbed.scripted_model.script import Json, Reply, Result, Search, Seen, Use, tokens
from testbed.scripted_model.wire import cut, error_for, text_of


class Anthropic:
    content_type = "text/event-stream"

    def __init__(self, model: str, body: Json) -> None:
        self.model, self.body = model, body
        self.index = -1

    def objection(self) -> str | None:
        return next(anthropic_objections(self.model, self.body), None)

    def seen(self) -> Seen:
        body = self.body
        system = text_of(body.get("system"))
        messages = [(m["role"], text_of(m["content"])) for m in body["messages"]]
        schema = body.get("output_config", {}).get("format", {}).get("schema")
        tools = {tool["name"]: tool.get("input_schema", {}) for tool in body.get("tools", ())}
        said = "".join(words(block) for m in body["messages"] for block in blocks_of(m))
        size = tokens(system + said + (json.dumps(body["tools"]) if tools else ""))
        sources = [b["source"] for m in body["messages"] for b in blocks_of(m) if "source" in b]
        files = [(source["media_type"], base64.b64decode(source["data"])) for source in sources]
        return Seen(body, self.model, system, messages, schema, tools, self._results(), files, size)

    def error(self, status: int, message: str | None) -> Json:
        kind, _, _, usual = error_for(status)
        return {"type": "error", "error": {"type": kind, "message": message or usual}}

    def opening(self, seen: Seen) -> bytes:
        usage = {
            "input_tokens": seen.input_tokens - seen.cache_read - seen.cache_write,
            "cache_read_input_tokens": seen.cache_read,
            "cache_creation_input_tokens": seen.cache_write,
            "output_tokens": 1,
        }
        message = {"id": "msg_scripted", "type": "message", "role": "assistant"}
        rest: Json = {"model": self.model, "content": [], "stop_reason": None, "usage": usage}
        return self.event("message_start", message=message | rest)

    def deltas(self, reply: Reply) -> tuple[list[bytes], list[bytes], list[bytes]]:
        before = [*self._thinking(reply), *(p for s in reply.searches for p in self._search(s))]
        text = self._text(reply) if reply.text else []
        return before, text, [p for use in reply.uses for p in self._use("tool_use", use)]

    def error_event(self, message: str | None) -> bytes:
        return self.event("error", error=self.error(529, message)["error"])

    def ping(self) -> bytes:
        return self.event("ping")

    def closing(self, seen: Seen, reply: Reply) -> bytes:
        usage: Json = {"output_tokens": reply.output_tokens}
        if searches := sum(search.urls is not None for search in reply.searches):
            usage["server_tool_use"] = {"web_search_requests": searches}
        end = self.event("message_delta", delta={"stop_reason": reply.stop_reason}, usage=usage)
        return end + self.event("message_stop")

    def event(self, kind: str, **fields: Any) -> bytes:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()

    def _results(self) -> list[Result]:
        names: dict[str, str] = {}
        results: list[Result] = []
        for message in self.body["messages"]:
            if message["role"] == "assistant":
                results = []
            for block in blocks_of(message):
                if block["type"] == "tool_use":
                    names[block["id"]] = block["name"]
                elif block["type"] == "tool_result":
                    name, content = names[block["tool_use_id"]], text_of(block.get("content"))
                    results.append(Result(name, content, block.get("is_error", False)))
        return results

    def _thinking(self, reply: Reply) -> Iterator[bytes]:
        if not (reply.redacted or reply.reasoning):
            return
        *_, prefix = prefixes(self.body)
        if reply.redacted:
            yield from self._block({"type": "redacted_thinking", "data": signature(prefix, "")})
        if reply.reasoning:
            deltas = [{"type": "thinking_delta", "thinking": p} for p in cut(reply.reasoning, 2)]
            signed = {"type": "signature_delta", "signature": signature(prefix, reply.reasoning)}
            block = {"type": "thinking", "thinking": "", "signature": ""}
            yield from self._block(block, deltas, [signed])

    def _search(self, search: Search) -> Iterator[bytes]:
        last = (blocks_of(self.body["messages"][-1]) or [{}])[-1]
        if last.get("type") == "server_tool_use" and last["input"] == {"query": search.query}:
            id = last["id"]  # It was asked for before the pause.
        else:
            id = f"srvtoolu_{secrets.token_hex(12)}"
            yield from self._use("server_tool_use", Use("web_search", {"query": search.query}, id))
        if search.urls is not None:
            page = {"type": "web_search_result", "title": "A page", "encrypted_content": "c2VhbGVk"}
            found = {"tool_use_id": id, "content": [page | {"url": url} for url in search.urls]}
            yield from self._block({"type": "web_search_tool_result", **found})

    def _text(self, reply: Reply) -> list[bytes]:
        cited = {"type": "web_search_result_location", "title": "A page", "cited_text": "So."}
        citations = [
            {"type": "citations_delta", "citation": cited | {"url": url, "encrypted_index": "MQ=="}}
            for search in reply.searches
            for url in search.urls or ()
        ]
        deltas = [{"type": "text_delta", "text": piece} for piece in cut(reply.text, reply.deltas)]
        return self._block({"type": "text", "text": ""}, deltas, citations)

    def _use(self, kind: str, use: Use) -> list[bytes]:
        id = f"toolu_{secrets.token_hex(12)}" if use.id is None else use.id
        block = {"type": kind, "name": use.name, "input": {}} | ({"id": id} if id else {})
        deltas = [{"type": "input_json_delta", "partial_json": p} for p in cut(use.arguments, 2)]
        return self._block(block, deltas)

    def _block(
        self, block: Json, deltas: Sequence[Json] = (), last: Sequence[Json] = ()
    ) -> list[bytes]:
        """A piece for each of `deltas`. The block's start goes with the first, its end the last."""
        self.index += 1
        event = partial(self.event, index=self.index)
        pieces = [event("content_block_delta", delta=delta) for delta in deltas] or [b""]
        pieces[0] = event("content_block_start", content_block=block) + pieces[0]
        pieces[-1] += b"".join(event("content_block_delta", delta=delta) for delta in last)
        pieces[-1] += event("content_block_stop")
        return pieces


class Vertex(Anthropic):
    def objection(self) -> str | None:
        if "model" in self.body or "anthropic_version" not in self.body:
            return "The model goes in the path, and anthropic_version in the body"
        return super().objection()


class Bedrock(Anthropic):
    """Anthropic's events in AWS's binary event stream."""

    content_type = "application/vnd.amazon.eventstream"

    def error(self, status: int, message: str | None) -> Json:
        return {"message": message or error_for(status)[3]}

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
