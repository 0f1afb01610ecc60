"""`magi mcp`"""

from magi._cli.options import Agents, Councils, DataDir, EnvFile, Model, Url, settings_from


def mcp(
    url: Url = None,
    model: Model = None,
    agents: Agents = None,
    councils: Councils = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> None:
    """Offer the council to an MCP client, on standard input and output."""
    import asyncio

    from magi._cli.actions.mcp import serve

    settings = settings_from(
        env_file, url=url, model=model, agents=agents, councils=councils, data_dir=data_dir
    )
    asyncio.run(serve(settings, own_files=bool(agents or councils)))
