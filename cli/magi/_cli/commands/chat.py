"""`magi chat`"""

from typing import Annotated

from typer import Option

from magi._cli.options import AgentFlags


def chat(
    conversation: Annotated[str | None, Option(help="The conversation to continue.")] = None,
    *,
    flags: AgentFlags,
) -> None:
    """Talk with the three personas, ask for rulings, and question them."""
    import asyncio

    from magi._cli.actions.chat import converse

    asyncio.run(converse(flags.settings, conversation, own_files=flags.agents is not None))
