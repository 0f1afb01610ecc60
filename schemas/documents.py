"""The published documents, by file name."""

import json
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, Literal, get_args

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from magi_gateway.app import Api
from magi_gateway.websocket import frames
from magi_shared.contract.errors import ErrorBody
from magi_shared.contract.events import Event
from magi_shared.contract.request import Request
from magi_shared.contract.result import Result
from schemas.asyncapi import asyncapi

Json = dict[str, Any]

_SEQ = {"type": "integer", "minimum": 1, "description": "The log's sequence, and the cursor"}


class _Published(GenerateJsonSchema):
    def __init__(self, output: bool) -> None:
        super().__init__()
        self._output = output

    def field_title_should_be_set(self, schema: object) -> Literal[False]:
        return False

    def model_schema(self, schema: Any) -> Json:
        """What MAGI sends may gain fields, so an older schema must let unknown ones pass."""
        found = super().model_schema(schema)
        if self._output and found.get("additionalProperties") is False:
            del found["additionalProperties"]
        return found


def documents() -> dict[str, Json]:
    live = _events(with_seq=False)
    schemas = {
        "request": _schema(Request, "validation"),
        "result": _schema(Result, "serialization"),
        "error": _schema(ErrorBody, "serialization"),
        "event": _events(with_seq=True) | {"title": "An event, from the gateway or a webhook"},
        "live-event": live | {"title": "An event on magi.live, whose seq is in a header"},
        "client-frame": _client_frames() | {"title": "A frame to /ws"},
        "server-frame": _schema(frames.Ack | frames.Refused, "serialization")
        | {"title": "A frame's answer"},
    }
    dialect = {"$schema": GenerateJsonSchema.schema_dialect}
    return {
        **{f"{name}.json": dialect | schema for name, schema in schemas.items()},
        "asyncapi.json": asyncapi(version("magi-council")),
        "openapi.json": Api().openapi(),
    }


def as_text(document: Json) -> str:
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def _schema(kind: Any, mode: JsonSchemaMode) -> Json:
    return _Published(mode == "serialization").generate(TypeAdapter(kind).core_schema, mode)


def _events(*, with_seq: bool) -> Json:
    schema = _schema(Event, "serialization")
    if with_seq:
        for kind in get_args(Event):
            _add(schema["$defs"][kind.__name__], {"seq": _SEQ}, required=["seq"])
    return schema


def _client_frames() -> Json:
    """The gateway takes `type` and `ref` off a frame before a model sees it."""
    ref = _schema(frames.Ref, "validation")
    schema: Json = {"anyOf": [], "$defs": {}}
    for name, kind in frames.COMMANDS.items():
        frame = _schema(kind, "validation")
        schema["$defs"] |= frame.pop("$defs", {})
        named = {"type": {"type": "string", "const": name}, "ref": ref}
        _add(frame, named, required=[] if kind is Request else ["type"])
        schema["$defs"][f"{name}_frame"] = frame
        schema["anyOf"].append({"$ref": f"#/$defs/{name}_frame"})
    return schema


def _add(schema: Json, properties: Json, required: Iterable[str]) -> None:
    schema["properties"] = properties | schema.get("properties", {})
    schema["required"] = [*required, *schema.get("required", ())]
