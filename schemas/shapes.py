"""Comparing two JSON Schemas of one message.

An input must go on accepting all that it did. An output must go on holding all that it did, in the
same types. It may gain fields, enum values and kinds of message, which clients are told to ignore.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import gt, lt, ne
from typing import Any

Json = dict[str, Any]

_IS_TIGHTER = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"), gt),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"), lt),
    **dict.fromkeys(("pattern", "format", "multipleOf", "uniqueItems"), ne),
}
_PARTS = {"items": "[]", "additionalProperties": ".*", "propertyNames": " (keys)"}


@dataclass(frozen=True)
class Comparison:
    old_document: Json
    new_document: Json
    is_input: bool
    _within: frozenset[tuple[int, int]] = field(default_factory=frozenset)
    """The pairs being compared further up, at which a recursive schema stops."""

    def breaks(self, path: str, old: Json, new: Json) -> Iterator[str]:
        olds, news = _choices(old, self.old_document), _choices(new, self.new_document)
        types = {choice.get("type") for choice in olds}
        if not self.is_input and None not in types:
            for gained in {choice.get("type") for choice in news} - types:
                if not (gained == "integer" and "number" in types):
                    yield f"{path}: may now be {gained or 'anything'}"
        if self.is_input and old.get("default") not in (None, new.get("default")):
            yield f"{path}: the default changed"
        for choice in olds:
            for tag in _tags(choice) or [None]:
                place = f"{path}<{tag}>" if tag else path
                tried = [
                    list(self._one(place, choice, other))
                    for other in news
                    if self._stands_for(choice, other) and (not tag or tag in _tags(other))
                ]
                gone = "removed" if tag else f"is no longer {choice.get('type', 'anything')}"
                yield from min(tried, key=len, default=[f"{place}: {gone}"])

    def _stands_for(self, old: Json, new: Json) -> bool:
        pair = old.get("type"), new.get("type")
        if self.is_input:
            return pair[1] in (pair[0], None) or pair == ("integer", "number")
        return pair[0] in (pair[1], None) or pair == ("number", "integer")

    def _one(self, path: str, old: Json, new: Json) -> Iterator[str]:
        if (pair := (id(old), id(new))) in self._within:
            return
        inner = Comparison(
            self.old_document, self.new_document, self.is_input, self._within | {pair}
        )
        yield from self._values(path, old, new)
        yield from self._limits(path, old, new)
        tagged = ["type"] if _tags(old) else []
        for name, was in old.get("properties", {}).items():
            if name not in new.get("properties", {}):
                yield f"{path}.{name}: removed"
            elif name not in tagged:
                yield from inner.breaks(f"{path}.{name}", was, new["properties"][name])
        before, after = set(old.get("required", ())), set(new.get("required", ()))
        if self.is_input:
            yield from (f"{path}.{name}: now required" for name in after - before)
            if new.get("additionalProperties") is False and old.get("additionalProperties", True):
                yield f"{path}: unknown fields are now refused"
        else:
            kept = set(new.get("properties", {}))
            yield from (f"{path}.{name}: may now be absent" for name in (before - after) & kept)
        for part, mark in _PARTS.items():
            was, now = _part(old, part), _part(new, part)
            if (was or now) and old.get(part) is not False:
                anything = {"type": "string"} if part == "propertyNames" else {}
                yield from inner.breaks(path + mark, anything | was, anything | now)

    def _values(self, path: str, old: Json, new: Json) -> Iterator[str]:
        before, after = _enum(old), _enum(new)
        if after and not before and self.is_input:
            yield f"{path}: now takes only {after}"
        if after:
            yield from (f"{path}: {value!r} removed" for value in before if value not in after)

    def _limits(self, path: str, old: Json, new: Json) -> Iterator[str]:
        """An input may not gain a limit, and an output may not lose one."""
        loose, tight = (old, new) if self.is_input else (new, old)
        for name in tight.keys() & _IS_TIGHTER.keys():
            if name not in loose or _IS_TIGHTER[name](tight[name], loose[name]):
                yield f"{path}: {name} went from {old.get(name)} to {new.get(name)}"


def resolved(node: Json, document: Json) -> Json:
    while str(node.get("$ref")).startswith("#/"):
        keys, node = node["$ref"].split("/")[1:], document
        for key in keys:
            node = node[key]
    return node


def _choices(schema: Json, document: Json) -> list[Json]:
    schema = resolved(schema, document)
    if union := schema.get("anyOf") or schema.get("oneOf"):
        return [choice for member in union for choice in _choices(member, document)]
    return [schema]


def _part(schema: Json, name: str) -> Json:
    return part if isinstance(part := schema.get(name), dict) else {}


def _enum(schema: Json) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def _tags(schema: Json) -> list[Any]:
    """The values of `type` that tell one event or frame from another."""
    return _enum(schema.get("properties", {}).get("type", {}))
