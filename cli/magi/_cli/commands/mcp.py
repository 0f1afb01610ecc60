"""`magi mcp`"""

from magi._cli.options import CouncilFlags


def mcp(*, flags: CouncilFlags) -> None:
    """Offer the council to an MCP client, on standard input and output."""
    import asyncio

    from magi._cli.actions.mcp import serve

    asyncio.run(serve(flags.settings, own_files=flags.own_files))
