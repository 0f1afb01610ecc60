"""A call in the words of Anthropic's Messages API. Pure."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models import schemas
from magi_shared.models.bodies import translated
from magi_shared.models.material import PDF, attached
from magi_shared.models.thinking import ClaudeThinking, claude_version
from magi_shared.models.tool_calls import parameters
from magi_shared.models.vocabulary import Attachment, Call, Json, Message

# Called directly, since a search from the provider's code sandbox needs a container kept alive.
WEB_SEARCH = {"type": "web_search_20260318", "name": "web_search", "allowed_callers": ["direct"]}
CACHED = {"cache_control": {"type": "ephemeral"}}


def request(spec: ModelSpec, call: Call, thinking: ClaudeThinking) -> Json:
    output: Json = {"effort": thinking.effort} if thinking.effort else {}
    if call.schema is not None:
        output["format"] = {"type": "json_schema", "schema": schemas.for_claude(call.schema)}
    system, messages = _text(call.system), list(_messages(call))
    if call.cache:
        # The provider looks only 20 blocks back from a mark, so the last call's end has one too.
        for end in islice(_ends_of_calls(messages), 2):
            messages[end] = messages[end] | {"content": _marked(messages[end]["content"])}
        system = _marked(system)
    fields = {
        "model": spec.id,
        "max_tokens": thinking.max_tokens,
        "system": system,
        "messages": messages,
        "tools": _tools(spec, call),
        "thinking": thinking.config,
        "output_config": output,
        "stream": True,
    }
    return {name: value for name, value in fields.items() if value}


def _tools(spec: ModelSpec, call: Call) -> list[Json]:
    # Without this, each argument is held back until it is whole, which looks like silence.
    # The clouds refuse it for older models.
    takes_it = spec.provider == "anthropic" or (claude_version(spec.id) or (0, 0)) >= (4, 7)
    eagerly = {"eager_input_streaming": True} if takes_it else {}
    tools: list[Json] = [
        {"name": tool.name, "description": tool.description, "input_schema": parameters(tool)}
        | eagerly
        for tool in call.tools
    ]
    return [*tools, WEB_SEARCH] if call.web_search else tools


def _messages(call: Call) -> Iterator[Json]:
    # Not in the system prompt, where all seats could share it, but where it would have authority.
    material = [block | CACHED for block in _text(call.material)]
    for message, after in pairwise([*call.messages, None]):
        assert message
        yield from _message(message, material) if material else translated(message, _message)
        material = []
        paused = message.role == "assistant" and (not after or after.role == "assistant")
        if paused and not _own(message):
            # A paused answer that has lost its blocks would be taken for a prefill, and refused.
            yield {"role": "user", "content": _text("Go on.")}


def _message(message: Message, material: Sequence[Json] = ()) -> Iterator[Json]:
    yield {"role": message.role, "content": _own(message) or _blocks(message, material)}


def _own(message: Message) -> list[Json]:
    return [block for block in message.native if "type" in block]


def _blocks(message: Message, material: Sequence[Json]) -> list[Json]:
    results = [
        {
            "type": "tool_result",
            "tool_use_id": result.id,
            "content": result.content if result.content.strip() else "(no output)",
            "is_error": result.is_error,
        }
        for result in message.results
    ]
    calls = [
        {"type": "tool_use", "id": c.id, "name": c.name, "input": c.input} for c in message.calls
    ]
    return [*results, *map(_part, attached(message)), *material, *_text(message.content), *calls]


def _part(part: str | Attachment) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    source = {
        "type": "base64",
        "media_type": part.media_type,
        "data": b64encode(part.data).decode(),
    }
    return {"type": "document" if part.media_type == PDF else "image", "source": source}


def _text(text: str) -> list[Json]:
    return [{"type": "text", "text": text}] if text.strip() else []


def _marked(blocks: list[Json]) -> list[Json]:
    return [*blocks[:-1], *(block | CACHED for block in blocks[-1:])]


def _ends_of_calls(messages: list[Json]) -> Iterator[int]:
    """The places of the messages that the model is, or was, asked to answer. The latest first."""
    after = "assistant"
    for place in reversed(range(len(messages))):
        if (messages[place]["role"], after) == ("user", "assistant"):
            yield place
        after = messages[place]["role"]
