"""`magi overrule`"""

from typing import Annotated

from typer import Argument, Option

from magi._cli.options import AsJson, ServerFlags


def overrule(
    case_id: Annotated[str, Argument(help="A closed case.")],
    reason: Annotated[str, Option(help="Why. It goes on the record, with your name.")],
    verdict: Annotated[
        str | None, Argument(help="approve, reject or an option. Else the opposite of the ruling.")
    ] = None,
    as_json: AsJson = False,
    *,
    flags: ServerFlags,
) -> None:
    """Set a closed ruling aside. Its council must have `overrule: true`."""
    from magi._cli.actions.rulings import decide
    from magi._cli.session.signals import run_async

    run_async(decide(flags.settings, case_id, "overruling", verdict, reason, as_json))
