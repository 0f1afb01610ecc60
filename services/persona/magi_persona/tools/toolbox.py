"""All of one agent's tools, each under the policy that its file sets."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from magi_persona.runtime.interruptions import Stop, ToolError
from magi_persona.runtime.tool import Policy, Tool
from magi_persona.tools.mcp_servers import McpTools

if TYPE_CHECKING:
    from magi_persona.config.agent import Agent


class Toolbox:
    def __init__(self, agent: "Agent") -> None:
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


def with_policies(policies: Mapping[str, Policy], tools: Sequence[Tool]) -> dict[str, Tool]:
    """A misspelt name is refused: it would leave a tool unguarded."""
    names = Counter(tool.name for tool in tools)
    if twice := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"two tools are called {twice[0]}")
    if unknown := set(policies) - set(names):
        raise ValueError(f"`policies` names {min(unknown)}, and the tools are: {', '.join(names)}")
    return {t.name: replace(t, policy=policies.get(t.name, t.policy)) for t in tools}
