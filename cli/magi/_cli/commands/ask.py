"""`magi ask`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from magi._cli.exits import Exit
from magi._cli.options import (
    AsJson,
    CouncilFlags,
    Format,
    Wait,
    format_from,
)


def ask(
    question: Annotated[str | None, Argument(help="The question, or - to read it.")] = None,
    context: Annotated[
        str | None, Option(metavar="FILE", help="Material to judge, or - to read it.")
    ] = None,
    attach: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Text, an image or a PDF. Repeatable.")
    ] = None,
    mode: Annotated[
        str | None, Option(help="judge (the default), chat, followup, task, or auto to route it.")
    ] = None,
    council: Annotated[str | None, Option(help="One from `magi councils`.")] = None,
    rule: Annotated[str | None, Option(help="majority or unanimous. Else the council's.")] = None,
    on_split: Annotated[
        str | None, Option(help="rule, debate or human. Else the council's.")
    ] = None,
    early: Annotated[
        bool, Option("--early", help="Close once the other votes cannot matter.")
    ] = False,
    deadline: Annotated[float | None, Option(help="In seconds. 180 by default.")] = None,
    conversation: Annotated[str | None, Option(help="The conversation to continue.")] = None,
    case_id: Annotated[
        str | None, Option(help="The same id and request again gives the same case.")
    ] = None,
    wait: Wait = False,
    format: Format = None,
    as_json: AsJson = False,
    *,
    flags: CouncilFlags,
) -> Exit:
    """Put a question to the council.

    Exits with 0 if approved, 1 if rejected, 2 for bad input, 3 if held or waiting for a person,
    and 4 with no decision.
    """
    import asyncio

    from magi._cli.actions.ask import ask_council
    from magi._cli.inputs import read_asked
    from magi._cli.views.output import show_result
    from magi_shared.contract.request import to_request

    format = format_from(format, as_json)
    given = {
        "mode": mode,
        "council": council,
        "rule": rule,
        "on_split": on_split,
        "early": early or None,
        "deadline_s": deadline,
        "conversation_id": conversation,
        "case_id": case_id,
    }
    fields = {name: value for name, value in given.items() if value is not None}
    request = to_request(fields | read_asked(question, context, "question"))
    asking = ask_council(flags, request, attach or [], format, stays=wait)
    return show_result(asyncio.run(asking), format)
