"""A JSON Schema in the subset that each API enforces. The caller checks what is left out. Pure."""

from collections.abc import Callable, Mapping
from typing import Any

from magi_shared.models.vocabulary import Json

CLAUDE_TAKES = {
    "$defs", "$ref", "additionalProperties", "allOf", "anyOf", "const", "description", "enum",
    "items", "properties", "required", "title", "type",
}  # fmt: skip
_SHAPE = ("description", "type", "enum", "const", "required", "default", "minimum", "maximum")
_MOST_REFERENCES = 200


def for_claude(schema: Mapping[str, Any]) -> Json:
    """Limits are refused as keywords, so the model is told of them in words."""
    closed = _closed(schema, for_claude)
    kept = {keyword: value for keyword, value in closed.items() if keyword in CLAUDE_TAKES}
    if rest := [f"{keyword}: {value}" for keyword, value in closed.items() if keyword not in kept]:
        kept["description"] = f"{kept.get('description', '')} ({', '.join(rest)})".lstrip()
    return kept


def for_openai(schema: Mapping[str, Any]) -> Json:
    """Strict mode wants all of an object's fields required. Azure's refuses a list's limits."""
    closed = {k: v for k, v in _closed(schema, for_openai).items() if not k.endswith("Items")}
    if closed.get("type") == "object":
        closed["required"] = list(closed.get("properties", ()))
    return closed


def for_grammar(schema: Mapping[str, Any]) -> Json:
    """Where an object is left open, a small model goes on inventing fields."""
    closed = _closed(schema, for_grammar)
    if "properties" not in closed:
        closed.pop("additionalProperties", None)  # A map's keys are the model's to choose.
    return closed


def _closed(schema: Mapping[str, Any], convert: Callable[[Json], Json]) -> Json:
    closed: Json = {}
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):
            closed[keyword] = {name: convert(child) for name, child in value.items()}
        elif keyword in ("anyOf", "oneOf", "allOf"):
            closed[keyword.replace("one", "any")] = [convert(child) for child in value]
        elif keyword == "items":
            closed[keyword] = convert(value)
        elif keyword not in ("default", "discriminator"):
            closed[keyword] = value
    if closed.get("type") == "object":
        closed["additionalProperties"] = False
    return closed


def outline(schema: Mapping[str, Any]) -> Json:
    """Without references, and without patterns and lengths, which can make a grammar huge."""
    definitions = {**schema.get("definitions", {}), **schema.get("$defs", {})}
    room = iter(range(_MOST_REFERENCES))

    def shape(node: object, within: tuple[str, ...]) -> Json:
        if not isinstance(node, Mapping):
            return {}
        if name := str(node.get("$ref", "")).rpartition("/")[2]:
            endless = name in within or next(room, None) is None
            return {} if endless else shape(definitions.get(name), (*within, name))
        kept = {keyword: node[keyword] for keyword in _SHAPE if keyword in node}
        if "properties" in node:
            kept["properties"] = {k: shape(v, within) for k, v in node["properties"].items()}
        if "items" in node:
            kept["items"] = shape(node["items"], within)
        if branches := node.get("anyOf") or node.get("oneOf"):
            kept["anyOf"] = [shape(branch, within) for branch in branches]
        return kept

    return shape(schema, ())
