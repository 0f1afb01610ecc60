"""A call in the words of Anthropic's Messages API. Pure."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from magi_shared.models.thinking import ClaudeThinking
from magi_shared.models.tool_calls import parameters
from magi_shared.models.vocabulary import Call, Json, Message

# Called directly, since a search from the provider's code sandbox needs a container kept alive.
WEB_SEARCH = {"type": "web_search_20260318", "name": "web_search", "allowed_callers": ["direct"]}
CACHED = {"cache_control": {"type": "ephemeral"}}


def request(model_id: str, call: Call, thinking: ClaudeThinking) -> Json:
    output: Json = {"effort": thinking.effort} if thinking.effort else {}
    if call.schema is not None:
        from anthropic import transform_schema

        output["format"] = {"type": "json_schema", "schema": transform_schema(dict(call.schema))}
    system, messages = _text(call.system), list(_messages(call.messages))
    if call.cache:
        # The provider looks only 20 blocks back from a mark, so the last call's end has one too.
        for blocks in (system, *_ends_of_calls(messages)[-2:]):
            blocks[-1:] = [block | CACHED for block in blocks[-1:]]
    fields = {
        "model": model_id,
        "max_tokens": thinking.max_tokens,
        "system": system,
        "messages": messages,
        "tools": _tools(call),
        "thinking": thinking.config,
        "output_config": output,
        "stream": True,
    }
    return {name: value for name, value in fields.items() if value}


def _tools(call: Call) -> list[Json]:
    tools: list[Json] = [
        {
            "name": tool.name,
            "description": tool.description,
            "input_schema": parameters(tool),
            # Otherwise each argument is held back until it is whole, which looks like silence.
            "eager_input_streaming": True,
        }
        for tool in call.tools
    ]
    return [*tools, WEB_SEARCH] if call.web_search else tools


def _messages(history: Sequence[Message]) -> Iterator[Json]:
    for message, after in pairwise([*history, None]):
        assert message
        own = [block for block in message.native if "type" in block]
        yield {"role": message.role, "content": own or _blocks(message)}
        if message.role == "assistant" and not own and (not after or after.role == "assistant"):
            # A paused answer that has lost its blocks would be taken for a prefill, and refused.
            yield {"role": "user", "content": _text("Go on.")}


def _blocks(message: Message) -> list[Json]:
    results = [
        {"type": "tool_result", "tool_use_id": r.id, "content": r.content, "is_error": r.is_error}
        for r in message.results
    ]
    calls = [
        {"type": "tool_use", "id": c.id, "name": c.name, "input": c.input} for c in message.calls
    ]
    return [*results, *_text(message.content), *calls]


def _text(text: str) -> list[Json]:
    return [{"type": "text", "text": text}] if text.strip() else []


def _ends_of_calls(messages: list[Json]) -> list[list[Json]]:
    """The blocks of each message that the model was, or now is, asked to answer."""
    return [
        message["content"]
        for message, after in pairwise([*messages, {"role": "assistant"}])
        if (message["role"], after["role"]) == ("user", "assistant")
    ]
