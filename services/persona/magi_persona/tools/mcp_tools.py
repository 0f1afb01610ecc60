"""An MCP server's tools, as the runtime knows tools."""

import asyncio
import hashlib
import re
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from magi_persona.config.mcp_server import McpServer
from magi_persona.runtime.interruptions import ToolError
from magi_persona.runtime.tool import Tool
from magi_shared.models.http_model import IMPORTING

if TYPE_CHECKING:
    from magi_persona.runtime.use import Use
    from magi_persona.tools.mcp_link import McpLink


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
