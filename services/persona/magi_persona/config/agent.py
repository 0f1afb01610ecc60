"""An agent is a YAML file. This is its format."""

import hashlib
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, model_validator
from pydantic_core import to_json

from magi_persona.config.entries import BrowserTool, FunctionTool, NamedMiddleware, TypedPolicy
from magi_persona.config.mcp_server import McpServers
from magi_persona.runtime.tool import Tool, with_policies
from magi_persona.tiny import TinyConfig
from magi_shared.contract.base import Strict
from magi_shared.contract.model_spec import ModelName, canonical
from magi_shared.contract.oversight import Oversight
from magi_shared.contract.request import AgentName, Filled, Id
from magi_shared.contract.seats import COUNCIL
from magi_shared.settings import Settings


class Agent(Strict, Oversight):
    version: Literal[1] = 1
    name: AgentName
    role: Filled
    role_description: Filled
    model: ModelName | None = None
    base_url: str | None = None
    api_key_env: str | None = Field(None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    tiny: TinyConfig | None = None
    interleaved_thinking: bool = False
    thinking_budget_tokens: int = Field(4000, ge=0, le=64_000)
    max_tokens: int = Field(4096, ge=1)
    middleware: list[NamedMiddleware] = []
    tools: list[FunctionTool] = []
    browser_tools: list[BrowserTool] = []
    mcp_servers: McpServers = {}
    web_search: bool = False
    policies: dict[str, TypedPolicy] = {}
    approval_timeout_s: float = Field(86_400, gt=0, le=365 * 86_400)
    intents: dict[Id, Filled] = Field({}, description="What is routed to it, and how to tell")

    @model_validator(mode="after")
    def _policies_name_tools(self) -> Self:
        # The tools of an MCP server are known, and so checked, only once it is reached.
        served = tuple(f"{server}__" for server in self.mcp_servers)
        with_policies(
            {n: p for n, p in self.policies.items() if not n.startswith(served)}, self.own_tools
        )
        return self

    @cached_property
    def own_tools(self) -> list[Tool]:
        """All but those of MCP servers."""
        added = [tool for each in self.middleware for tool in each.tools()]
        return [*added, *self.tools, *(each.tool() for each in self.browser_tools)]

    @cached_property
    def sha256(self) -> str:
        """Policies of councils with stages are tied to it, so its parts are named one by one."""
        told = [
            [self.role, self.role_description, self.tiny],
            [self.interleaved_thinking, self.thinking_budget_tokens, self.web_search],
            [each.prompt() for each in self.middleware],
            [tool.spec for tool in self.own_tools],
            list(self.mcp_servers),
        ]
        return hashlib.sha256(to_json(told)).hexdigest()

    @property
    def title(self) -> str:
        return next((seat.name for seat in COUNCIL if seat.agent == self.name), self.name)

    def falls_back(self, settings: Settings) -> bool:
        """No model is set for it, so the tiny local one stands in."""
        return not (self.model or settings.chosen_model())

    def allowed_models(self, settings: Settings) -> tuple[str, ...]:
        """What a request may choose. The agent's own model comes first."""
        fallback = canonical("local") if self.falls_back(settings) else None
        named = (self.model, settings.chosen_model(), fallback, *settings.models)
        return tuple(dict.fromkeys(filter(None, named)))
