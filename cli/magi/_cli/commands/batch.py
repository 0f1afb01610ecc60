"""`magi batch`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from magi._cli.options import CouncilFlags
from magi._cli.table_options import TableFlags


def batch(
    file: Annotated[
        Path, Argument(exists=True, dir_okay=False, help="CSV, XLSX or JSON Lines, a case a row.")
    ],
    out: Annotated[
        Path | None,
        Option("--out", "-o", dir_okay=False, help="The same rows, with their rulings."),
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Forget earlier runs, and pay again.")] = False,
    *,
    table: TableFlags,
    flags: CouncilFlags,
) -> int:
    """Rule on every row of a file. Run it again to finish what is left.

    Exits with 0 if every row has a ruling, 2 for bad rows, 3 if some wait, and 4 if some failed.
    """
    from magi._cli.actions.batch import rule_on_rows
    from magi_shared.contract.jobs import BatchOrder

    if not (out or table.detach):
        raise BadParameter("give --out FILE, or else --detach.")
    order = table.order(BatchOrder, file)
    return rule_on_rows(order, file, out, flags, fresh=fresh, detach=table.detach)
