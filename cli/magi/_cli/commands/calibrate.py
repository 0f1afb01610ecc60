"""`magi calibrate`"""

from typing import Annotated

from typer import Option

from magi._cli.options import AsJson, CouncilFlags
from magi._cli.table_options import LabelledFile, LabelledFlags


def calibrate(
    file: LabelledFile = None,
    max_error: Annotated[
        float,
        Option(
            min=0.0001,
            max=0.49,
            help="The share of the rulings that stand alone that may be wrong.",
        ),
    ] = 0.05,
    confidence: Annotated[
        float,
        Option(min=0.5, max=0.9999, help="How sure that must be."),
    ] = 0.95,
    audit_rate: Annotated[
        float,
        Option(min=0, max=1, help="The share put to people for labels."),
    ] = 0.05,
    dry_run: Annotated[bool, Option("--dry-run", help="Fit a policy, and set none.")] = False,
    as_json: AsJson = False,
    *,
    table: LabelledFlags,
    flags: CouncilFlags,
) -> int:
    """Let a council decide alone only where its error is bounded. The rest waits for a person.

    Exits with 0 if a policy was fitted, 1 if none can be, 2 for bad rows, and 4 if cases failed.
    """
    from magi._cli.actions import evaluation
    from magi_shared.contract.jobs import CalibrationOrder

    order = table.order(
        CalibrationOrder,
        file,
        ask_again=table.asks_again(flags),
        max_error=max_error,
        confidence=confidence,
        audit_rate=audit_rate,
        dry_run=dry_run,
    )
    output = evaluation.Output(as_json)
    return evaluation.examine(order, {"file": file}, flags, output, detach=table.detach)
