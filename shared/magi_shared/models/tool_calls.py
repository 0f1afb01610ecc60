"""A model's tool calls, made safe to rely on: their arguments, their ids and their schemas."""

import secrets
import string

from pydantic_core import from_json

from magi_shared.models.vocabulary import Json, ToolCall, ToolSpec


def read_call(id: str, name: str, arguments: str, *, cut_off: bool = False) -> ToolCall:
    if cut_off:
        return ToolCall(id, name, {}, "they ran past the limit on output. Send less in one call")
    try:
        given = from_json(arguments.strip() or "{}", allow_inf_nan=False)
    except ValueError as fault:
        return ToolCall(id, name, {}, f"they are not JSON ({fault})")
    if not isinstance(given, dict):
        return ToolCall(id, name, {}, "they are not a JSON object")
    return ToolCall(id, name, given)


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
