"""`magi chat`"""

from typing import Annotated

from typer import Option

from magi._cli.options import AgentFlags, Encoding


def chat(
    conversation: Annotated[str | None, Option(help="The conversation to continue.")] = None,
    encoding: Encoding = "utf-8",
    *,
    flags: AgentFlags,
) -> None:
    """Talk with the three personas, ask for rulings, and question them."""
    from magi._cli.actions.chat import converse
    from magi._cli.session.signals import run_async

    run_async(converse(flags.settings, conversation, encoding, own_files=flags.agents is not None))
