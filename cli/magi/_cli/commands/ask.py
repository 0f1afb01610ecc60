"""`magi ask`"""

from typing import Annotated

from typer import Argument, Option

from magi._cli.ask_options import CaseFlags, PassMark, Rubric, rubric_fields
from magi._cli.exits import Exit
from magi._cli.options import AsJson, CouncilFlags, Format, format_from


def ask(
    question: Annotated[str | None, Argument(help="The question, or - to read it.")] = None,
    mode: Annotated[
        str | None, Option(help="judge (the default), chat, followup, task, or auto to route it.")
    ] = None,
    rubric: Rubric = None,
    pass_mark: PassMark = None,
    format: Format = None,
    as_json: AsJson = False,
    *,
    case: CaseFlags,
    flags: CouncilFlags,
) -> Exit:
    """Put a question to the council. For one with alternatives, use `magi choose`.

    Exits with 0 if approved, 1 if rejected, 2 for bad input, 3 if held or waiting for a person,
    and 4 with no decision.
    """
    from magi._cli.actions.ask import ask_council
    from magi._cli.inputs import read_asked
    from magi._cli.session.signals import run_async
    from magi._cli.views.output import screen_for, show_result
    from magi_shared.contract.request import to_request

    format = format_from(format, as_json)
    fields = (
        case.fields() | rubric_fields(rubric, pass_mark) | ({} if mode is None else {"mode": mode})
    )
    request = to_request(fields | read_asked(question, case.context, "question", case.encoding))
    return show_result(run_async(ask_council(flags, request, case, screen_for(format))), format)
