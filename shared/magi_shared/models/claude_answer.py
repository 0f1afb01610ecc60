"""Claude's stream of events, turned into chunks and gathered into blocks to send back. Pure."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

from magi_shared.models.prices import Tokens
from magi_shared.models.sse import rejoined
from magi_shared.models.tool_calls import new_id, read_call
from magi_shared.models.vocabulary import (
    Call,
    Json,
    Piece,
    Reasoning,
    ReplyEnd,
    Retraction,
    Searched,
    Text,
    ToolCall,
    ToolResult,
)

ALIVE = Text("")

# An error in mid-stream has a type and no status. Any other type is the server's fault.
STATUS_BY_TYPE = {
    "invalid_request_error": 400,
    "validationException": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "rate_limit_error": 429,
    "throttlingException": 429,
    "timeout_error": 504,
    "modelTimeoutException": 504,
}


@dataclass
class _Block:
    fields: Json
    pieces: list[str] = field(default_factory=list)

    def whole(self) -> Json:
        kind, streamed = self.fields["type"], rejoined("".join(self.pieces))
        if kind in ("text", "thinking"):
            return self.fields | {kind: self.fields.get(kind, "") + streamed}
        if "input" in self.fields and streamed:
            return self.fields | {"input": read_call("", "", streamed).input}
        return self.fields


class ClaudeAnswer:
    def __init__(self, call: Call, tokens: Tokens) -> None:
        self.stop: Json = {}
        self.error: tuple[int, Json] | None = None
        self._call, self._tokens = call, tokens
        self._counts: dict[str, int] = {}
        self._blocks: dict[int, _Block] = {}
        self._speaking: _Block | None = None
        # Words before a search are no part of the JSON that a schema asks for.
        self._held: list[str] | None = [] if call.web_search and call.schema is not None else None

    def read(self, event: Json) -> tuple[Piece, ...]:
        """Any event but a ping gives a piece, if only empty text as a sign of life."""
        match event["type"]:
            case "content_block_delta":
                block, delta = self._blocks[event["index"]], event["delta"]
                return (*self._disown_earlier_text(block, delta), self._delta(block, delta))
            case "content_block_start":
                self._blocks[event["index"]] = _Block(event["content_block"])
                if event["content_block"]["type"] == "server_tool_use" and self._held:
                    return (Reasoning(self.release()),)
            case "content_block_stop":
                return (self._end(self._blocks[event["index"]]),)
            case "message_start":
                self._count(event["message"].get("usage") or {})
            case "message_delta":
                self._count(event.get("usage") or {})
                if event["delta"].get("stop_reason"):
                    self.stop = event["delta"]
            case "error":
                self.error = STATUS_BY_TYPE.get(event["error"].get("type"), 500), event
            case "ping":
                return ()
        return (ALIVE,)

    def release(self) -> str:
        """The text that was held back since the last search."""
        text = rejoined("".join(self._held or ()))
        self._held = None if self._held is None else []
        return text

    @property
    def calls_tools(self) -> bool:
        return any(block.fields["type"] == "tool_use" for block in self._blocks.values())

    def end(self) -> ReplyEnd:
        taken = {call.id for message in self._call.messages for call in message.calls}
        blocks, calls, native = list(self._blocks.values()), [], []
        for block in blocks:
            whole = block.whole()
            if whole["type"] == "tool_use":
                id = whole.get("id") or ""
                id = id if id not in taken and re.fullmatch(r"[\w-]+", id, re.A) else new_id()
                taken.add(id)
                cut_off = block is blocks[-1] and self.stop["stop_reason"] == "max_tokens"
                # Some gateways send the arguments whole.
                arguments = "".join(block.pieces) or json.dumps(whole.get("input") or {})
                call = read_call(id, whole["name"], arguments, cut_off=cut_off)
                calls.append(call)
                whole = whole | {"id": id, "input": call.input}
            if whole["type"] != "text" or whole["text"].strip():  # The API refuses blank text.
                native.append(whole)
        return ReplyEnd(tuple(calls), tuple(native), self.stop["stop_reason"] == "pause_turn")

    def _disown_earlier_text(self, block: _Block, delta: Json) -> tuple[Piece, ...]:
        """Under a schema, only the last block of text is the answer."""
        if self._call.schema is None or block is self._speaking:
            return ()
        if delta["type"] != "text_delta" or not delta["text"].strip():
            return ()
        earlier, self._speaking = self._speaking, block
        if self._held:
            return (Reasoning(self.release()),)
        return (Retraction(),) if earlier and self._held is None else ()

    def _delta(self, block: _Block, delta: Json) -> Piece:
        match delta["type"]:
            case "text_delta":
                block.pieces.append(delta["text"])
                if self._held is None:
                    return Text(delta["text"])
                self._held.append(delta["text"])
            case "thinking_delta" if delta["thinking"]:
                block.pieces.append(delta["thinking"])
                return Reasoning(delta["thinking"])
            case "input_json_delta" if delta["partial_json"]:
                block.pieces.append(delta["partial_json"])
            case "signature_delta":
                block.fields["signature"] = delta["signature"]
            case "citations_delta":
                cited = block.fields.get("citations") or []
                block.fields["citations"] = [*cited, delta["citation"]]
        return ALIVE

    def _end(self, block: _Block) -> Piece:
        if block.fields["type"] == "web_search_tool_result":
            return self._searched(block.fields)
        if block.fields.get("citations") and self._call.schema is None:
            urls = dict.fromkeys(c["url"] for c in block.fields["citations"] if "url" in c)
            return Text("".join(map(_link, urls)))
        return ALIVE

    def _searched(self, found: Json) -> Searched:
        id, content = found["tool_use_id"], found["content"]
        asked = next((block for block in self._so_far() if block.get("id") == id), {})
        if isinstance(content, list):
            pages = "\n".join(f"{page['title']}: {page['url']}" for page in content)
            result = ToolResult(id, pages or "Nothing was found.")
        else:
            result = ToolResult(id, f"The search failed: {content['error_code']}", is_error=True)
        return Searched(ToolCall(id, "web_search", asked.get("input", {})), result)

    def _so_far(self) -> Iterator[Json]:
        """Newest first. A search may have been asked for before a pause."""
        yield from (block.whole() for block in reversed(self._blocks.values()))
        yield from (block for m in reversed(self._call.messages) for block in m.native)

    def _count(self, usage: Json) -> None:
        """Counts are running totals, and an event may leave out those that have not changed."""
        counts, tokens = self._counts, self._tokens
        usage = usage | (usage.get("server_tool_use") or {})
        counts.update({name: n for name, n in usage.items() if isinstance(n, int)})
        tokens.cache_read = counts.get("cache_read_input_tokens", 0)
        tokens.cache_write = counts.get("cache_creation_input_tokens", 0)
        tokens.input = counts.get("input_tokens", 0) + tokens.cache_read + tokens.cache_write
        tokens.output = counts.get("output_tokens", 0)
        tokens.searches = counts.get("web_search_requests", 0)


def _link(url: str) -> str:
    """A source in Markdown, by its host: a page's title is a stranger's text."""
    address = quote(url, safe=":/?#@&=+,;%~")
    parts = urlsplit(address)
    return f" ([{parts.hostname}]({address}))" if parts.scheme in ("http", "https") else ""
