"""All of one agent's tools, each under the policy that its file sets."""

import asyncio

from magi_persona.config.agent import Agent
from magi_persona.runtime.interruptions import Stop, ToolError
from magi_persona.runtime.tool import Tool, with_policies
from magi_persona.tools.mcp_tools import McpTools


class Toolbox:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._servers = [McpTools(name, server) for name, server in agent.mcp_servers.items()]

    async def tools(self) -> dict[str, Tool]:
        try:
            lists = await asyncio.gather(*(server.tools() for server in self._servers))
            served = [tool for tools in lists for tool in tools]
            return with_policies(self._agent.policies, [*self._agent.own_tools, *served])
        except ToolError as fault:
            raise Stop("tool_error", str(fault)) from None
        except ValueError as fault:
            raise Stop("tool_error", f"In the file of {self._agent.name}, {fault}.") from None

    async def aclose(self) -> None:
        await asyncio.gather(*(server.aclose() for server in self._servers))
