"""What `magi batch` does."""

from pathlib import Path
from typing import Any

from magi._cli.actions.jobs import exit_code, raise_if_failed
from magi._cli.exits import Exit
from magi._cli.options import CouncilFlags
from magi._cli.session.jobs import Errand, catch_up, run_job
from magi._cli.session.signals import run_async
from magi._cli.views.job_view import show_handed_over
from magi._cli.views.terminal import complain, err, out, plain, tell
from magi_shared.batch.journal import BatchJournal, journal_at
from magi_shared.batch.output import write_rulings
from magi_shared.batch.questions import Questions, fields_of
from magi_shared.contract.jobs import BatchOrder
from magi_shared.tables.writing import check_destination


def rule_on_rows(
    order: BatchOrder,
    file: Path,
    path: Path | None,
    flags: CouncilFlags,
    *,
    fresh: bool,
    detach: bool,
) -> int:
    fields, questions = fields_of(order), Questions.of(order, file)
    for note in questions.notes():
        tell(note)
    errand = Errand(order, {"file": file}, [fields], flags.settings, flags.own_files, detach)
    if not path:
        show_handed_over(run_async(run_job(errand, None))[0])
        return 0
    check_destination(path, file, questions.table.size)
    with journal_at(path.with_name(f"{path.name}.journal"), flags.settings.model) as journal:
        run_async(catch_up(flags.settings, journal))
        if fresh:
            journal.forget()
        wanted, due = journal.want(questions.requests(fields))
        if due < wanted:
            err.print(
                f"{wanted - due:,} of {wanted:,} were ruled on in an earlier run.", style="dim"
            )
        if detach:
            show_handed_over(run_async(run_job(errand, journal))[0])
            return 0
        try:
            stopped = _run(errand, journal) if due else None
        except BaseException:
            if next(journal.results(), None):
                _write(path, questions, fields, journal)
            raise
        code = _write(path, questions, fields, journal)
    if stopped:
        complain(stopped)
    return code


def _run(errand: Errand, journal: BatchJournal) -> str | None:
    """Gives the reason, if it stopped short."""
    job, _ = run_async(run_job(errand, journal))
    raise_if_failed(job)
    return job.error.message if job.error else None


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
    code = exit_code(rows)
    if code in (Exit.NO_DECISION, Exit.HELD):
        err.print("Run the same command again to finish. Finished rows are not paid for twice.")
    if summary.short_of_a_seat:
        err.print("The same command asks again about each row that lost a seat.")
    return code
