"""What the real APIs refuse in a history: unpaired tool calls, bad signatures, and the like."""

import hashlib
import json
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from testbed.scripted_model.script import Json


def anthropic_history(body: Json) -> Iterator[str]:
    messages = body["messages"]
    for index, message in enumerate(messages):
        yield from (f"messages.{index}: {fault}" for fault in _content(message))
    # Messages in a row from one role are read as one.
    turns = [
        [block for message in same for block in blocks_of(message)]
        for _, same in groupby(messages, lambda message: message.get("role"))
    ]
    for turn, after in pairwise([[], *turns, []]):
        yield from _pairing(turn, after)
    blocks = [block for turn in turns for block in turn]
    if _repeats(_fields(blocks, "tool_use", "id")):
        yield "messages: `tool_use` ids must be unique"
    searches = _fields(blocks, "server_tool_use", "id")
    if set(_fields(blocks, "web_search_tool_result", "tool_use_id")) - set(searches):
        yield "messages: a `web_search_tool_result` must follow its `server_tool_use`"
    marked = [*body.get("tools", ()), *blocks_of({"content": body.get("system")}), *blocks, body]
    if (marks := sum("cache_control" in each for each in marked)) > 4:
        yield f"A maximum of 4 blocks with cache_control may be provided. Found {marks}"
    if any(block["type"].endswith("thinking") for block in blocks):
        yield from _signatures(body)


def openai_history(messages: list[Json]) -> Iterator[str]:
    waiting: list[str] = []
    for index, message in enumerate([*messages, {"role": "end"}]):
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                yield f"messages.{index}: a 'tool' message must answer a preceding 'tool_calls'"
                return
            waiting.remove(message["tool_call_id"])
            continue
        if waiting:
            yield f"messages.{index}: these tool_call_ids did not have response messages: {waiting}"
        if message.get("tool_calls") == []:
            yield f"messages.{index}.tool_calls: empty array"
        calls = message.get("tool_calls", ())
        waiting = [call.get("id") for call in calls]
        if not all(id and len(id) <= 40 for id in waiting):
            yield f"messages.{index}.tool_calls: each needs an id of at most 40 characters"
        if not all(isinstance(call["function"]["arguments"], str) for call in calls):
            yield f"messages.{index}.tool_calls: arguments must be a string"
    if _repeats([call.get("id") for m in messages for call in m.get("tool_calls", ())]):
        yield "messages: tool call ids must be unique"


def blocks_of(message: Json) -> list[Json]:
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def prefixes(body: Json) -> Iterator[str]:
    """A hash of all that comes before each message, and lastly of the whole prompt."""
    system = {"content": body.get("system")}
    so_far = hashlib.sha256()
    for message in [{"role": unmarked(body.get("tools", [])), **system}, *body["messages"]]:
        said = [message["role"], unmarked(blocks_of(message))]
        so_far.update(json.dumps(said, sort_keys=True).encode())
        yield so_far.hexdigest()


def unmarked(blocks: list[Json]) -> list[Json]:
    """Cache breakpoints may move without changing the prompt."""
    return [{k: v for k, v in block.items() if k != "cache_control"} for block in blocks]


def signature(prefix: str, thought: str) -> str:
    return hashlib.sha256((prefix + thought).encode()).hexdigest()


def _content(message: Json) -> Iterator[str]:
    if message.get("role") not in ("user", "assistant"):
        yield "role must be 'user' or 'assistant'"
    if not blocks_of(message):
        yield "all messages must have non-empty content"
    for block in blocks_of(message):
        if block["type"] == "text" and not block["text"].strip():
            yield "text blocks must have non-empty content"
        if block["type"] == "tool_use" and not re.fullmatch(r"[\w-]+", block.get("id", ""), re.A):
            yield "tool_use.id must match ^[a-zA-Z0-9_-]+$"
        if block["type"] == "tool_result" and block.get("is_error") and not block.get("content"):
            yield "tool_result content cannot be empty if `is_error` is true"
        if block["type"].endswith("thinking") and "cache_control" in block:
            yield "cache_control cannot be set on a thinking block"


def _pairing(turn: list[Json], after: list[Json]) -> Iterator[str]:
    asked, answered = _fields(turn, "tool_use", "id"), _fields(after, "tool_result", "tool_use_id")
    if missing := set(asked) - set(answered):
        yield f"messages: `tool_use` ids were found without `tool_result` blocks: {missing}"
    if stray := set(answered) - set(asked):
        yield f"messages: unexpected `tool_use_id` found in `tool_result` blocks: {stray}"
    if _repeats(answered):
        yield "messages: each `tool_use` must have a single result"
    if any(block["type"] != "tool_result" for block in after[: len(answered)]):
        yield "messages: `tool_result` blocks must come first in their message"


def _signatures(body: Json) -> Iterator[str]:
    """A signature is bound to the block's text, the system prompt, the tools and all before it."""
    for index, (message, prefix) in enumerate(zip(body["messages"], prefixes(body), strict=False)):
        for block in blocks_of(message):
            if block["type"].endswith("thinking"):
                given = block.get("signature") or block.get("data")
                if given != signature(prefix, block.get("thinking", "")):
                    yield f"messages.{index}: Invalid `signature` in `{block['type']}` block"


def _fields(blocks: list[Json], kind: str, field: str) -> list[str]:
    return [block.get(field, "") for block in blocks if block["type"] == kind]


def _repeats(ids: list[str]) -> bool:
    return len(set(ids)) < len(ids)
