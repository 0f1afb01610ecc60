"""The entry point: the one place where an exception becomes an exit code."""

import io
import os
import signal
import sys
from contextlib import suppress

from magi._cli.exits import Exit, for_refusal


def main() -> None:
    code: int
    try:
        code = _hook() if sys.argv[1:2] == ["hook"] else _run()
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = Exit.INTERRUPTED
    except (BrokenPipeError, SystemExit):
        # On a broken pipe, Click and Rich exit with 1, which would read as a rejection.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        code = Exit.NO_DECISION
    except BaseException as error:
        code = Exit.NO_DECISION
        with suppress(BaseException):
            code = _report(error)
    if code == Exit.INTERRUPTED:
        with suppress(ValueError):  # Only the main thread may.
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Another would break into Python's exit.
    sys.exit(code)


def _run() -> int:
    from magi._cli.app import app_for

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    if sys.argv[1:] in ([], ["--help"]):
        from magi._cli.overview import show_overview

        show_overview()
        return 0 if sys.argv[1:] else Exit.BAD_INPUT
    return int(app_for(sys.argv[1:])(prog_name="magi", standalone_mode=False) or 0)


def _hook() -> int:
    """An agent runs the tool if its hook fails, so even a mistyped flag must give an answer."""
    from magi._cli.actions import hook_start

    arguments, given = sys.argv[2:], b""
    if not hook_start.is_call(arguments):
        return _run()
    try:
        given = hook_start.read_stdin()
        if hook_start.settle_by_rules(arguments, given):
            return 0
        sys.stdin = io.TextIOWrapper(io.BytesIO(given))
        return _run()
    except (Exception, KeyboardInterrupt) as error:
        hook_start.answer_failure(arguments, given, error)
        with suppress(Exception):
            _report(error)
        return 0


def _report(error: BaseException) -> Exit:
    import traceback

    import typer

    from magi._cli.views.terminal import complain
    from magi._connection import MagiError
    from magi_shared.contract.errors import Refusal
    from magi_shared.guard.findings import BadInput

    match error:
        case Refusal() | MagiError():
            complain(str(error))
            return for_refusal(error.code)
        case BadInput():
            complain(str(error))
            return Exit.BAD_INPUT
        case typer.Abort():
            return Exit.INTERRUPTED
        case typer.TyperException():
            if message := error.format_message():
                complain(f"{message} See --help.")
            return Exit.BAD_INPUT
        case OSError():
            complain(str(error))
        case _:
            traceback.print_exception(error)
    return Exit.NO_DECISION
