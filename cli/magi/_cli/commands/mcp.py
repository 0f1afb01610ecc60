"""`magi mcp`"""

from magi._cli.options import CouncilFlags


def mcp(*, flags: CouncilFlags) -> None:
    """Offer the council to an MCP client, on standard input and output."""
    from magi._cli.actions.mcp import serve
    from magi._cli.session.signals import run_async

    run_async(serve(flags.settings, own_files=flags.own_files))
