"""The MCP servers that an agent's file names, and their tools as the runtime knows tools."""

import asyncio
import hashlib
import re
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from magi_persona.config.entries import TypedPolicy
from magi_persona.runtime.interruptions import ToolError
from magi_persona.runtime.tool import Tool
from magi_shared.contract.base import AnyCase, Strict
from magi_shared.models.http_model import IMPORTING

if TYPE_CHECKING:
    from magi_persona.runtime.use import Use
    from magi_persona.tools.mcp_link import McpLink


def _as_typed(given: object) -> object:
    """YAML makes a number of `8080` and a boolean of `true`."""
    return str(given).lower() if isinstance(given, bool | int | float) else given


Word = Annotated[str, BeforeValidator(_as_typed)]


class McpServer(Strict):
    """`${NAME}` and `${NAME:-default}` stand for variables, and are read when it is reached."""

    type: Annotated[Literal["stdio", "http", "streamable-http"], AnyCase] | None = None
    """Other programs' files have this. `command` or `url` says the same."""
    command: str | None = Field(None, pattern=r"\S")
    args: list[Word] = []
    env: dict[str, Word] = {}
    cwd: str | None = None
    url: str | None = Field(None, pattern=r"^(https?://|\$\{)")
    headers: dict[str, Word] = {}
    tools: list[str] | None = Field(None, description="Only these, by the server's names for them")
    policy: TypedPolicy = "human"
    timeout_s: float = Field(300, gt=0)
    start_timeout_s: float = Field(60, gt=0)

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        if self.url and (self.args or self.env or self.cwd):
            raise ValueError("`args`, `env` and `cwd` go with `command`, not with `url`")
        if self.command and self.headers:
            raise ValueError("`headers` go with `url`, not with `command`")
        return self


McpServers = dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,32}$")], McpServer]


def tool_name(server: str, tool: str) -> str:
    """Models take fewer characters in a name than MCP does. A long one keeps a hash of its end."""
    name = f"{server}__{re.sub(r'[^A-Za-z0-9_-]', '_', tool)}"
    return (
        name if len(name) <= 64 else f"{name[:55]}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    )


class McpTools:
    """One server's tools. It is reached when they are first wanted, and serves every case."""

    def __init__(self, name: str, server: McpServer) -> None:
        self._name, self._server = name, server
        self._link: McpLink | None = None
        self._known: list[Tool] | None = None

    async def tools(self) -> list[Tool]:
        """Work outlives a server that goes down: its calls fail until it is back."""
        if not self._link:
            await asyncio.to_thread(_import_sdk)
        from magi_persona.tools.mcp_link import McpLink

        link = self._link = self._link or McpLink(self._name, self._server)
        try:
            offered = {tool.name: tool for tool in await link.listing()}
        except ToolError:
            if self._known is None:
                raise
            return self._known
        wanted = set(offered if self._server.tools is None else self._server.tools)
        if missing := wanted - offered.keys():
            has = ", ".join(offered)
            raise ToolError(f"The MCP server {self._name} has no {min(missing)}. It has: {has}")
        # In a fixed order, since the prompt cache and signed thinking depend on the list.
        self._known = [
            Tool(
                tool_name(self._name, name),
                offered[name].description or offered[name].title or "",
                offered[name].input_schema,
                partial(_run, link, name),
                self._server.policy,
                self._server.timeout_s,
            )
            for name in sorted(wanted)
        ]
        return self._known

    async def aclose(self) -> None:
        if self._link:
            await self._link.aclose()


async def _run(link: "McpLink", name: str, use: "Use") -> str:
    return await link.call(name, use.input, use.progress)


def _import_sdk() -> None:
    with IMPORTING:
        import_module("magi_persona.tools.mcp_link")
