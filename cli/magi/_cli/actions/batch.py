"""What `magi batch` does."""

from pathlib import Path
from typing import Any

from magi._cli.exits import Exit
from magi._cli.session.batch_run import BatchOptions, run_batch
from magi._cli.views.terminal import complain, err, out, plain
from magi_shared.batch.journal import BatchJournal, journal_at
from magi_shared.batch.output import write_rulings
from magi_shared.batch.questions import Questions


def rule_on_rows(
    options: BatchOptions, questions: Questions, fields: dict[str, Any], path: Path, *, fresh: bool
) -> int:
    with journal_at(path.with_name(f"{path.name}.journal"), options.settings.model) as journal:
        if fresh:
            journal.forget()
        try:
            stopped = run_batch(
                options, journal, questions.requests(fields), questions.table.path.name
            )
        except BaseException:
            if next(journal.results(), None):
                _write(path, questions, fields, journal)
            raise
        code = _write(path, questions, fields, journal)
    if stopped:
        complain(stopped)
    return code


def _write(path: Path, questions: Questions, fields: dict[str, Any], journal: BatchJournal) -> int:
    """Write the output, say how the batch stands, and give the exit code."""
    summary, (spent, _) = write_rulings(path, questions, fields, journal), journal.costs()
    rows = summary.rows
    for fault in summary.faults:
        complain(fault)
    if (more := rows["invalid"] + rows["failed"] - len(summary.faults)) > 0:
        complain(f"And {more:,} more: see the column magi_error")
    if len(summary.councils) > 1:
        complain("A prompt or a model changed between rows. --fresh asks them all again")
    cost = f" Cost: ${spent:,.4f}." if spent else ""
    out.print(plain(f"{summary}.{cost} Written to {path}"), soft_wrap=True)
    code = Exit.BAD_INPUT if rows["invalid"] else Exit.HELD if rows["waiting"] else 0
    if rows["failed"] or rows["cancelled"] or rows["pending"]:
        code = Exit.NO_DECISION
    if code in (Exit.NO_DECISION, Exit.HELD):
        err.print("Run the same command again to finish. Finished rows are not paid for twice.")
    if summary.short_of_a_seat:
        err.print("The same command asks again about each row that lost a seat.")
    return code
