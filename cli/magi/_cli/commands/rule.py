"""`magi rule`"""

from typing import Annotated

from typer import Argument, Option

from magi._cli.options import AsJson, ServerFlags


def rule(
    case_id: Annotated[str, Argument(help="From `magi approvals`.")],
    verdict: Annotated[str, Argument(help="approve or reject or, for a choice, the option.")],
    reason: Annotated[str, Option(help="Why. It goes on the record, with your key's owner.")],
    as_json: AsJson = False,
    *,
    flags: ServerFlags,
) -> None:
    """Rule on a case that waits for a person. It exits with 0 whichever way you rule."""
    from magi._cli.actions.rulings import decide
    from magi._cli.session.signals import run_async

    run_async(decide(flags.settings, case_id, "ruling", verdict, reason, as_json))
