"""A model's tool calls, made safe to rely on: their arguments, their ids and their schemas."""

import re
import secrets
import string
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from pydantic_core import from_json

from magi_shared.models.schemas import outline
from magi_shared.models.sse import rejoined
from magi_shared.models.vocabulary import Json, ToolCall, ToolSpec

# How models open a call when they write it out, each family in its own way.
_MARKUP = re.compile(
    r"<[|｜]?(?:\w+:)?(?:tool[_▁]?(?:calls?|use|code)|function(?:_calls?\b|=)|invoke\b"
    r"|python_tag|DSML)|\[TOOL_(?:CALLS|REQUEST)\]|```tool_(?:code|call)",
    re.I,
)
_QUOTED = re.compile(r"(?<!`)`[^`\n]+`(?!`)")
_NAME_KEY = r"""["'](?:name|action|tool|tool_name|function)["']\s*:\s*["'](?:functions\.)?"""


def read_call(id: str, name: str, arguments: str, *, cut_off: bool = False) -> ToolCall:
    if cut_off:
        return ToolCall(id, name, {}, "they ran past the limit on output. Send less in one call")
    try:
        given = from_json(rejoined(arguments).strip() or "{}", allow_inf_nan=False)
    except ValueError as fault:
        return ToolCall(id, name, {}, f"they are not JSON ({fault})")
    if not isinstance(given := _decoded(given, ["object"]), dict):
        return ToolCall(id, name, {}, "they are not a JSON object")
    return ToolCall(id, name, given)


def with_decoded_arguments(call: ToolCall, tool: ToolSpec) -> ToolCall:
    """Models often send a list or an object as a string of JSON. Where text is wanted, it stays."""
    fields = outline(parameters(tool))["properties"]
    given = {name: _decoded(v, _types(fields.get(name, {}))) for name, v in call.input.items()}
    return replace(call, input=given)


def is_written_call(text: str, tools: Collection[str]) -> bool:
    """Whether the text is an attempt to call one of these tools. It is never run."""
    text = _QUOTED.sub("", text).strip()
    if not tools or _MARKUP.match(text):
        return bool(tools)
    name = f"(?:{'|'.join(map(re.escape, tools))})"
    return bool(
        (_MARKUP.search(text) and re.search(rf"\b{name}\b", text))
        or re.search(rf"""{_NAME_KEY}{name}["']""", text)
        or re.match(rf"""(?:```\w*\s*)?\[?(?:{name}\s*[({{]|<{name}[ >]|{{\s*"{name}":)""", text)
    )


def _decoded(value: object, wanted: Collection[str]) -> object:
    if isinstance(value, str) and "string" not in wanted:
        with suppress(ValueError):
            inner = from_json(value, allow_inf_nan=False)
            kind = "array" if isinstance(inner, list) else isinstance(inner, dict) and "object"
            if kind in wanted:
                return inner
    return value


def _types(schema: Json) -> list[str]:
    if "anyOf" in schema:
        return [kind for branch in schema["anyOf"] for kind in _types(branch)]
    kind = schema.get("type", "string")  # With no type, any text is a valid value.
    return kind if isinstance(kind, list) else [kind]


def new_id() -> str:
    """Nine letters and digits: the only form that Mistral's models take, and all others do too."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))


def parameters(tool: ToolSpec) -> Json:
    """The APIs refuse a tool's schema unless it is plainly an object's."""
    unions = ("anyOf", "oneOf", "allOf")
    schema = {keyword: value for keyword, value in tool.schema.items() if keyword not in unions}
    fields: Json = {}
    for branch in (branch for union in unions for branch in tool.schema.get(union, ())):
        fields |= branch.get("properties", {})
    return schema | {"type": "object", "properties": fields | schema.get("properties", {})}
