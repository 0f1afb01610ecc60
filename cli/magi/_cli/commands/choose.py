"""`magi choose`"""

from typing import Annotated

from typer import Argument, Option

from magi._cli.ask_options import OPTION_HELP, CaseFlags, Ordered, choice_fields
from magi._cli.exits import Exit
from magi._cli.options import AsJson, CouncilFlags, Format, format_from


def choose(
    question: Annotated[str | None, Argument(help="The question, or - to read it.")] = None,
    option: Annotated[
        list[str] | None, Option("--option", "-o", help=OPTION_HELP, rich_help_panel="The ballot")
    ] = None,
    ordered: Ordered = False,
    format: Format = None,
    as_json: AsJson = False,
    *,
    case: CaseFlags,
    flags: CouncilFlags,
) -> Exit:
    """Have the council choose one of several options, and print it.

    Exits with 0 if one was chosen, 2 for bad input, 3 if held or waiting for a person, and 4 with
    no decision.
    """
    from magi._cli.actions.ask import ask_council
    from magi._cli.inputs import read_asked
    from magi._cli.session.signals import run_async
    from magi._cli.views.output import screen_for, show_choice
    from magi_shared.contract.request import to_request

    format, fields = format_from(format, as_json), case.fields() | choice_fields(option, ordered)
    request = to_request(fields | read_asked(question, case.context, "question", case.encoding))
    asking = ask_council(flags, request, case, screen_for(format, choosing=True), choosing=True)
    return show_choice(run_async(asking), format)
