"""`magi batch`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from magi._cli.options import CouncilFlags
from magi._cli.table_options import TableFlags


def batch(
    file: Annotated[
        Path, Argument(exists=True, dir_okay=False, help="CSV, XLSX or JSON Lines, a case a row.")
    ],
    out: Annotated[
        Path, Option("--out", "-o", dir_okay=False, help="The same rows, with their rulings.")
    ],
    fresh: Annotated[bool, Option("--fresh", help="Forget earlier runs, and pay again.")] = False,
    *,
    table: TableFlags,
    flags: CouncilFlags,
) -> int:
    """Rule on every row of a file. Run it again to finish what is left.

    Exits with 0 if every row has a ruling, 2 for bad rows, 3 if some wait, and 4 if some failed.
    """
    from magi._cli.actions.batch import rule_on_rows
    from magi._cli.session.batch_run import BatchOptions
    from magi_shared.batch.questions import Questions, shared_fields
    from magi_shared.tables.table import Table
    from magi_shared.tables.writing import check_destination

    options = BatchOptions(flags.settings, table.concurrency, table.max_cost, flags.own_files)
    fields = shared_fields(
        council=table.council,
        rule=table.rule,
        on_split=table.on_split,
        deadline_s=table.deadline,
        **table.ballot_fields(),
    )
    rows = Table(file, table.question_column, table.sheet)
    questions = Questions(rows, table.question_column, table.context_column)
    check_destination(out, file, rows.size)
    return rule_on_rows(options, questions, fields, out, fresh=fresh)
