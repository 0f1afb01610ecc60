"""`magi eval`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from magi._cli.options import AsJson, CouncilFlags
from magi._cli.table_options import Errors, Html, LabelledFile, LabelledFlags

_CI = "Failing a CI job"


def eval(
    file: LabelledFile = None,
    against: Annotated[
        str | None, Option(help="Compare with this council or, on recorded votes, these seats.")
    ] = None,
    candidate: Annotated[
        Path | None,
        Option(
            exists=True, dir_okay=False, help="A council's file, to try against the present one."
        ),
    ] = None,
    errors: Errors = False,
    html: Html = None,
    as_json: AsJson = False,
    baseline: Annotated[
        Path | None,
        Option(
            exists=True,
            dir_okay=False,
            help="An earlier --json. Fail if this run is significantly worse.",
            rich_help_panel=_CI,
        ),
    ] = None,
    min_accuracy: Annotated[float | None, Option(min=0, max=1, rich_help_panel=_CI)] = None,
    max_false_approvals: Annotated[float | None, Option(min=0, max=1, rich_help_panel=_CI)] = None,
    *,
    table: LabelledFlags,
    flags: CouncilFlags,
) -> int:
    """Measure a council on labelled cases.

    Exits with 0, or 1 for a regression or a broken limit, 2 for bad rows, 4 if cases failed.
    """
    from magi._cli.actions import evaluation
    from magi_shared.contract.jobs import EvaluationOrder

    output = evaluation.Output(as_json, errors, html)
    output.check(file, detach=table.detach)
    order = table.order(
        EvaluationOrder,
        file,
        ask_again=table.asks_again(flags),
        against=against,
        min_accuracy=min_accuracy,
        max_false_approvals=max_false_approvals,
        **evaluation.candidate_fields(candidate, table.council, flags),
    )
    files = {"file": file, "baseline": baseline}
    return evaluation.examine(order, files, flags, output, detach=table.detach)
