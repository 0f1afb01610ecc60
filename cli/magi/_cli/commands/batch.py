"""`magi batch`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from magi._cli import table_options as of_table
from magi._cli.options import Agents, Councils, DataDir, EnvFile, Model, Url, settings_from

if TYPE_CHECKING:
    from magi_shared.batch.output import BatchSummary


def batch(
    file: Annotated[
        Path, Argument(exists=True, dir_okay=False, help="CSV, XLSX or JSON Lines, a case a row.")
    ],
    out: Annotated[
        Path, Option("--out", "-o", dir_okay=False, help="The same rows, with their rulings.")
    ],
    fresh: Annotated[bool, Option("--fresh", help="Forget earlier runs, and pay again.")] = False,
    question_column: of_table.QuestionColumn = "question",
    context_column: of_table.ContextColumn = None,
    sheet: of_table.Sheet = None,
    council: of_table.CouncilName = None,
    rule: of_table.Rule = None,
    on_split: of_table.OnSplit = None,
    deadline: of_table.Deadline = None,
    concurrency: of_table.Concurrency = 8,
    max_cost: of_table.MaxCost = None,
    url: Url = None,
    model: Model = None,
    agents: Agents = None,
    councils: Councils = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> int:
    """Rule on every row of a file. Run it again to finish what is left.

    Exits with 0 if every row has a ruling, 2 for bad rows, 3 if some wait, and 4 if some failed.
    """
    from magi._cli.session.batch_run import BatchOptions, run_batch
    from magi._cli.views.terminal import complain
    from magi_shared.batch.journal import journal_at
    from magi_shared.batch.output import write_rulings
    from magi_shared.batch.questions import Questions, shared_fields
    from magi_shared.tables.table import Table
    from magi_shared.tables.writing import check_destination

    settings = settings_from(
        env_file, url=url, model=model, agents=agents, councils=councils, data_dir=data_dir
    )
    fields = shared_fields(council=council, rule=rule, on_split=on_split, deadline_s=deadline)
    questions = Questions(Table(file, question_column, sheet), question_column, context_column)
    check_destination(out, file, questions.table.size)
    run = BatchOptions(settings, concurrency, max_cost, own_files=bool(agents or councils))
    with journal_at(out.with_name(f"{out.name}.journal"), settings.model) as journal:
        if fresh:
            journal.forget()
        try:
            stopped = run_batch(run, journal, questions.requests(fields), file.name)
        except BaseException:
            if next(journal.results(), None):
                _tell(write_rulings(out, questions, fields, journal), journal.costs()[0], out)
            raise
        tally = write_rulings(out, questions, fields, journal)
        _tell(tally, journal.costs()[0], out)
    if stopped:
        complain(stopped)
    return tally.exit


def _tell(tally: "BatchSummary", spent: float, path: Path) -> None:
    from magi._cli.exits import Exit
    from magi._cli.views.terminal import complain, err, out, plain

    for fault in tally.faults:
        complain(fault)
    if (more := tally.rows["invalid"] + tally.rows["failed"] - len(tally.faults)) > 0:
        complain(f"And {more:,} more: see the column magi_error")
    if len(tally.councils) > 1:
        complain("A prompt or a model changed between rows. --fresh asks them all again")
    cost = f" Cost: ${spent:,.4f}." if spent else ""
    out.print(plain(f"{tally}.{cost} Written to {path}"), soft_wrap=True)
    if tally.exit in (Exit.NO_DECISION, Exit.HELD):
        err.print("Run the same command again to finish. Finished rows are not paid for twice.")
    if tally.short_of_a_seat:
        err.print("The same command asks again about each row that lost a seat.")
