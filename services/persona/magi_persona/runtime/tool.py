"""A tool: what the model is told, who must allow it, and what runs."""

import asyncio
import inspect
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, get_type_hints

from pydantic import ConfigDict, ValidationError, create_model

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
            try:
                arguments = dict(form.model_validate(use.input))
            except ValidationError as error:
                raise ToolError(f"Bad arguments: {explain(error)}") from None
            if "use" in parameters:
                arguments["use"] = use
            if inspect.iscoroutinefunction(function):
                return await function(**arguments)
            return await asyncio.to_thread(function, **arguments)

        tool = cls(function.__name__, inspect.getdoc(function) or "", form.model_json_schema(), run)
        return replace(tool, **changes)


def with_policies(policies: Mapping[str, Policy], tools: Sequence[Tool]) -> dict[str, Tool]:
    """A misspelt name is refused: it would leave a tool unguarded."""
    names = Counter(tool.name for tool in tools)
    if twice := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"two tools are called {twice[0]}")
    if unknown := set(policies) - set(names):
        raise ValueError(f"`policies` names {min(unknown)}, and the tools are: {', '.join(names)}")
    return {t.name: replace(t, policy=policies.get(t.name, t.policy)) for t in tools}
