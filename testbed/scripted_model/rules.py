"""What the real APIs refuse with a 400. Each rule yields its objections to a request."""

import re
from collections.abc import Iterator
from typing import Any

from testbed.scripted_model.history_rules import anthropic_history, openai_history
from testbed.scripted_model.script import Json

# These are written out apart from the client's own table, so that they can catch its mistakes.
BUDGET_ONLY = re.compile(r"claude-\w+-4-5")
EITHER_FORM = re.compile(r"claude-\w+-4-6")
ALWAYS_THINKS = re.compile(r"claude-(sonnet-5-6|opus-5-[56]|fable|mythos)")
LIMITS = {
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
    "minLength", "maxLength", "maxItems", "oneOf",
}  # fmt: skip


def anthropic_objections(model: str, body: Json) -> Iterator[str]:
    if not isinstance(body.get("max_tokens"), int) or not body.get("messages"):
        yield "max_tokens and at least one message are required"
        return
    yield from anthropic_history(body)
    yield from _anthropic_tools(model, body)
    yield from _thinking(model, body)
    if not BUDGET_ONLY.search(model):
        for name in {"temperature", "top_p", "top_k"} & body.keys():
            yield f"`{name}` is not supported for this model"
        if body["messages"][-1]["role"] == "assistant" and not _paused(body["messages"][-1]):
            yield "This model does not support assistant message prefill"
        if body.get("tool_choice", {}).get("type") in ("any", "tool"):
            yield "tool_choice: a forced tool is not supported for this model"
    schemas = [tool["input_schema"] for tool in body.get("tools", ()) if tool.get("strict")]
    if output := body.get("output_config", {}).get("format"):
        schemas.append(output["schema"])
    for schema in schemas:
        yield from _schema(schema)


def openai_objections(body: Json) -> Iterator[str]:
    if not body.get("messages"):
        yield "Missing required parameter: 'messages'"
    yield from openai_history(body.get("messages", []))
    if not 0 < len(body.get("tools", "-")) <= 128:
        yield "Invalid 'tools': expected from 1 to 128"
    functions = [tool["function"] for tool in body.get("tools", ())]
    yield from _tools([(function["name"], function["parameters"]) for function in functions])
    if re.match(r"gpt-[5-9]|o\d", body.get("model", "")):
        for name in {"max_tokens", "temperature", "top_p"} & body.keys():
            yield f"Unsupported parameter: '{name}' is not supported with this model"
    later = re.match(r"gpt-(5\.[4-9]|[6-9])", body.get("model", ""))
    if later and functions and "reasoning_effort" in body:
        yield "Function tools with reasoning_effort are not supported. Please use /v1/responses"
    output = body.get("response_format", {}).get("json_schema")
    if output and not output.get("name"):
        yield "Missing required parameter: 'response_format.json_schema.name'"
    if output and output.get("strict"):
        for node in _nodes(output["schema"]):
            yield from _open_object(node)
            if set(node.get("properties", ())) != set(node.get("required", ())):
                yield "Invalid schema: 'required' must include every key in properties"


def _paused(message: Json) -> bool:
    content = message["content"]
    return isinstance(content, list) and any(b["type"] == "server_tool_use" for b in content)


def _anthropic_tools(model: str, body: Json) -> Iterator[str]:
    tools = body.get("tools", ())
    older_in_a_cloud = "anthropic_version" in body and BUDGET_ONLY.search(model)
    if older_in_a_cloud and any("eager_input_streaming" in tool for tool in tools):
        yield "tools.0.custom.eager_input_streaming: Extra inputs are not permitted"
    if "anthropic_version" in body and any(
        tool.get("type", "custom") != "custom" for tool in tools
    ):
        yield "tools: Bedrock has no server tools"
    yield from _tools([(t["name"], t.get("input_schema", {"type": "object"})) for t in tools])


def _tools(tools: list[tuple[str, Json]]) -> Iterator[str]:
    if len(dict(tools)) < len(tools):
        yield "tools: Tool names must be unique"
    for name, schema in tools:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            yield f"tools: {name!r} does not match ^[a-zA-Z0-9_-]{{1,64}}$"
        if schema.get("type") != "object" or schema.keys() & {"anyOf", "oneOf", "allOf"}:
            yield f"tools: the schema of {name} must be an object's, with no union at the top"


def _thinking(model: str, body: Json) -> Iterator[str]:
    thinking = body.get("thinking", {})
    form = thinking.get("type")
    if form == "enabled":
        if not BUDGET_ONLY.search(model) and not EITHER_FORM.search(model):
            yield "thinking.type.enabled is not supported for this model: use adaptive"
        if not 1024 <= thinking.get("budget_tokens", 0) < body["max_tokens"]:
            yield "thinking.budget_tokens must be at least 1024 and less than max_tokens"
    if form == "adaptive" and BUDGET_ONLY.search(model):
        yield "adaptive thinking is not supported for this model"
    if form == "disabled" and ALWAYS_THINKS.search(model):
        yield "thinking.type.disabled is not supported for this model"
    if "effort" in body.get("output_config", {}) and re.search("(sonnet|haiku)-4-5", model):
        yield "This model does not support the effort parameter"


def _schema(schema: Json) -> Iterator[str]:
    for node in _nodes(schema):
        yield from _open_object(node)
        for keyword in LIMITS & node.keys():
            yield f"Invalid schema: '{keyword}' is not supported"
    if _recurses(schema, schema, ("#",)):
        yield "Invalid schema: recursion is not supported"


def _open_object(node: Json) -> Iterator[str]:
    if node.get("type") == "object" and node.get("additionalProperties") is not False:
        yield "Invalid schema: 'additionalProperties' must be set to false"


def _nodes(schema: Any) -> Iterator[Json]:
    if isinstance(schema, dict):
        yield schema
        named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        listed = [child for key in ("anyOf", "allOf", "oneOf") for child in schema.get(key, ())]
        for child in (*named, *listed, schema.get("items")):
            yield from _nodes(child)


def _recurses(root: Json, schema: Json, path: tuple[str, ...]) -> bool:
    references = {node["$ref"] for node in _nodes(schema) if "$ref" in node}
    return any(
        ref in path or _recurses(root, root["$defs"][ref.rpartition("/")[2]], (*path, ref))
        for ref in references
    )
