"""`magi chat`"""

from typing import Annotated

from typer import Option

from magi._cli.options import Agents, DataDir, EnvFile, Model, Url, settings_from


def chat(
    conversation: Annotated[str | None, Option(help="The conversation to continue.")] = None,
    url: Url = None,
    model: Model = None,
    agents: Agents = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> None:
    """Talk with the three personas, ask for rulings, and question them."""
    import asyncio

    from magi._cli.actions.chat import converse

    settings = settings_from(env_file, url=url, model=model, agents=agents, data_dir=data_dir)
    asyncio.run(converse(settings, conversation, own_files=agents is not None))
