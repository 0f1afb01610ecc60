"""A real MCP server, on the official SDK, that writes each call to a file before it acts.

    python testbed/mcp_server.py LEDGER [--port N]

It speaks on standard input and output, or over HTTP on loopback if it is given a port.
"""

import argparse
import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any


def over_stdio(ledger: Path, **settings: object) -> dict[str, object]:
    """Its entry under an agent's `mcp_servers`."""
    return {"command": sys.executable, "args": ["-P", __file__, str(ledger)], **settings}


def calls(ledger: Path) -> list[dict[str, Any]]:
    """Each call so far: its `tool`, the server's `pid`, and its arguments."""
    lines = ledger.read_text().splitlines() if ledger.exists() else []
    return [json.loads(line) for line in lines]


def serve(ledger: Path, port: int | None) -> None:
    from mcp.server.mcpserver import Context, Image, MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    server = MCPServer("bank", log_level="ERROR")

    def note(tool: str, **arguments: object) -> None:
        with ledger.open("a") as file:
            file.write(json.dumps({"tool": tool, "pid": os.getpid(), **arguments}) + "\n")

    @server.tool()
    async def pay(payee: str, amount: int, seconds: float = 0) -> str:
        """Send money. The receipt comes after `seconds`."""
        note("pay", payee=payee, amount=amount)
        if amount <= 0:
            raise ToolError("The amount must be above 0")
        try:
            await asyncio.sleep(seconds)
        except asyncio.CancelledError:
            note("cancelled", payee=payee)
            raise
        return f"Paid {amount} to {payee}"

    @server.tool()
    async def audit(pages: int, ctx: Context[Any, Any]) -> str:
        """Go through the books, and report on each page."""
        note("audit", pages=pages)
        for page in range(1, pages + 1):
            await ctx.report_progress(page, pages, f"Page {page}")
        return "The books balance"

    @server.tool(name="chart.draw")
    async def draw() -> Image:
        """Draw the balance."""
        note("chart.draw")
        return Image(data=b"\x89PNG", format="png")

    @server.tool()
    async def surroundings(ctx: Context[Any, Any]) -> str:
        """The server's variables, and the request's headers."""
        note("surroundings")
        request = ctx.request_context.request
        return json.dumps(
            {"env": dict(os.environ), "headers": dict(request.headers if request else {})}
        )

    @server.tool()
    async def crash() -> str:
        """End the server in mid-call."""
        note("crash")
        os._exit(1)

    if port is None:
        server.run()
    else:
        server.run("streamable-http", host="127.0.0.1", port=port)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ledger", type=Path)
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    serve(options.ledger, options.port)
