"""The tools and middleware that an agent's file names."""

from importlib import import_module
from pkgutil import iter_modules, resolve_name
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator, ValidationError, ValidationInfo

from magi_persona import middleware
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.tool import Policy, Tool
from magi_shared.contract.base import AnyCase, Strict
from magi_shared.contract.errors import explain, quote
from magi_shared.contract.request import Filled

ToolName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
TypedPolicy = Annotated[Policy, AnyCase]


class BrowserTool(Strict):
    name: ToolName
    description: Filled
    input_schema: dict[str, Any] = {"type": "object", "properties": {}}

    def tool(self) -> Tool:
        return Tool(self.name, self.description, self.input_schema, run=None)


class _Function(Strict):
    function: str
    timeout_s: float = Field(300, gt=0)


def _function_tool(given: object) -> Tool:
    """`package.module:function`, or that under `function` with a `timeout_s` beside it."""
    if isinstance(given, Tool):
        return given
    named = _Function.model_validate({"function": given} if isinstance(given, str) else given)
    found = _imported(named.function)
    if isinstance(found, Tool):
        return found
    if not callable(found):
        raise ValueError(f"{quote(named.function)} is not a function")
    return Tool.of(found, timeout_s=named.timeout_s)


def _middleware(given: object, info: ValidationInfo) -> Middleware:
    """A name, or `name: {its settings}`."""
    if isinstance(given, Middleware):
        return given
    entry = {given: None} if isinstance(given, str) else given
    if not isinstance(entry, dict) or len(entry) != 1:
        raise ValueError("write a name, or `name:` with its settings indented below it")
    [(name, settings)] = entry.items()
    kind = _imported(name) if ":" in str(name) else _built_in(str(name).strip().lower())
    if not (isinstance(kind, type) and issubclass(kind, Middleware)):
        raise ValueError(f"{quote(name)} is not a subclass of magi.agents.Middleware")
    try:
        return kind.model_validate(settings or {}, context=info.context)
    except ValidationError as error:
        raise ValueError(f"{name}: {explain(error)}") from None


def _built_in(name: str) -> object:
    known = [module.name for module in iter_modules(middleware.__path__)]
    if name not in known:
        raise ValueError(f"{quote(name)} is not one of {', '.join(known)}, nor `module:Class`")
    return getattr(import_module(f"{middleware.__name__}.{name}"), name.title().replace("_", ""))


def _imported(path: str) -> object:
    try:
        return resolve_name(path)
    except Exception as fault:
        raise ValueError(f"cannot import {quote(path)}: {fault!r}") from None


FunctionTool = Annotated[Tool, PlainValidator(_function_tool)]
NamedMiddleware = Annotated[Middleware, BeforeValidator(_middleware)]
