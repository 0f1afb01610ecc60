"""`magi hook`"""

from typing import Annotated

from typer import Option

from magi._cli.options import CouncilFlags


def hook(
    council: Annotated[str, Option(help="One from `magi councils`.")] = "tool-guard",
    timeout: Annotated[
        float, Option(help="In seconds. Keep it 15 below the hook's own timeout.")
    ] = 45,
    transcript: Annotated[
        bool, Option(help="Show the council your last messages to Claude Code.")
    ] = True,
    *,
    flags: CouncilFlags,
) -> None:
    """Guard Claude Code's tool calls, as its PreToolUse hook.

    It allows on approval, denies on rejection, and asks you on anything else. It exits with 0.
    """
    import asyncio

    from magi._cli.actions.hook import guard, request_for
    from magi._cli.actions.hook_output import answer
    from magi._cli.inputs import read_text

    settings = flags.settings
    request = request_for(read_text("-"), council, timeout, transcript=transcript)
    answer(*asyncio.run(guard(settings, request, own_files=flags.own_files)))
