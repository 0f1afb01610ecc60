"""A tool: what the model is told, who must allow it, and what runs."""

import asyncio
import inspect
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from magi_persona.runtime.interruptions import ToolError
from magi_shared.contract.errors import explain
from magi_shared.models.vocabulary import Json, ToolSpec

if TYPE_CHECKING:
    from magi_persona.runtime.use import Use

Policy = Literal["allow", "deny", "human", "council"]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Json
    run: Callable[["Use"], Awaitable[object]] | None
    """Text goes back to the model as it is, and anything else as JSON. None runs in a browser."""
    policy: Policy | Callable[[Json], Policy] = "allow"
    timeout_s: float | None = 300
    resumable: bool = False
    """It keeps its own checkpoints, so an approved call may be entered again after a wait."""
    form: type[BaseModel] | None = None
    """What a function's arguments must fit. Any other tool's must fit its schema."""

    def check(self, arguments: Json) -> None:
        """So that nobody is asked to approve a call that could not run."""
        if self.form:
            _filled(self.form, arguments)
        elif fault := _fault_in(arguments, self.schema):
            raise ToolError(f"Bad arguments: {fault}")

    @property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, self.schema)

    @classmethod
    def of(cls, function: Callable[..., object], **changes: Any) -> "Tool":
        """From a typed function and its docstring. A parameter called `use` is given the `Use`."""
        hints = get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters
        fields: dict[str, Any] = {
            name: (hints.get(name, Any), ... if given.default is given.empty else given.default)
            for name, given in parameters.items()
            if name != "use"
        }
        form = create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)

        async def run(use: "Use") -> object:
            arguments = _filled(form, use.input)
            if "use" in parameters:
                arguments["use"] = use
            if inspect.iscoroutinefunction(function):
                return await function(**arguments)
            return await asyncio.to_thread(function, **arguments)

        tool = cls(function.__name__, inspect.getdoc(function) or "", form.model_json_schema(), run)
        return replace(tool, form=form, **changes)


def _filled(form: type[BaseModel], arguments: Json) -> Json:
    try:
        return dict(form.model_validate(arguments))
    except ValidationError as error:
        raise ToolError(f"Bad arguments: {explain(error)}") from None


def _fault_in(arguments: Json, schema: Json) -> str | None:
    """A schema that cannot be followed, as to another server, is left for the tool to judge by."""
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    kind = validators.validator_for(schema, Draft202012Validator)
    with suppress(SchemaError, Unresolvable, RecursionError):
        kind.check_schema(schema)
        for error in kind(schema, registry=Registry()).iter_errors(arguments):
            return f"{error.json_path}: {error.message[:300]}"
    return None


def with_policies(policies: Mapping[str, Policy], tools: Sequence[Tool]) -> dict[str, Tool]:
    """A misspelt name is refused: it would leave a tool unguarded."""
    names = Counter(tool.name for tool in tools)
    if twice := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"two tools are called {twice[0]}")
    if unknown := set(policies) - set(names):
        raise ValueError(f"`policies` names {min(unknown)}, and the tools are: {', '.join(names)}")
    return {t.name: replace(t, policy=policies.get(t.name, t.policy)) for t in tools}
