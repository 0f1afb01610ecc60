"""How a gate's command ends: the result in the format asked for, and the exit code."""

from magi._cli.exits import Exit, for_result
from magi._cli.options import FormatName
from magi._cli.views.screen import Screen
from magi._cli.views.terminal import err, out, plain, print_json, print_utf8
from magi._cli.views.vote_view import ending
from magi_shared.contract.pending import Unfinished
from magi_shared.contract.result import Result


def screen_for(format: FormatName, *, choosing: bool = False) -> Screen:
    return Screen((err if choosing else out) if format == "text" else None)


def show_result(result: Result, format: FormatName) -> Exit:
    if format == "json":
        print_json(result.model_dump_json())
    elif format == "markdown":
        from magi_gateway.export.markdown import comment

        print_utf8(comment(result))
    else:
        if result.mode == "task" and result.response:
            out.print(plain(result.response), soft_wrap=True)
        out.print(ending(result))
    return exit_for(result)


def show_choice(result: Result, format: FormatName) -> Exit:
    """As text, standard output is the option and nothing else, for a script to take."""
    choice = result.ruling.choice if result.ruling else None
    if format != "text":
        show_result(result, format)
    else:
        err.print(ending(result))
        if choice:
            print_utf8(choice)
    return Exit.APPROVED if choice else exit_for(result)


def show_unfinished(counted: Unfinished, as_json: bool = False) -> None:
    if as_json:
        print_json(counted.model_dump_json())
        return
    people = ", ".join(counted.signed_by)
    told = (
        f"Counted: {len(counted.signed_by)} of {counted.needed} ({people}). It is not decided yet."
    )
    out.print(plain(told), soft_wrap=True)


def exit_for(result: Result) -> Exit:
    return for_result(result.mode, result.status, result.ruling.verdict if result.ruling else None)
