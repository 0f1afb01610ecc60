"""Jobs in the terminal."""

from collections.abc import Sequence

from rich import progress

from magi._cli.views.terminal import err, harmless, one_line, out, table, tell
from magi_shared.contract.jobs import Job


class JobBar(progress.Progress):
    def __init__(self) -> None:
        super().__init__(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.fields[cost]}"),
            progress.TimeRemainingColumn(),
            console=err,
            transient=True,
            disable=not err.is_terminal,
        )
        self._task = self.add_task("", total=None, cost="")

    def show(self, job: Job) -> None:
        self.update(
            self._task,
            description=harmless(job.name),
            total=job.total or None,
            completed=job.done,
            cost=_cost(job),
        )


def show_handed_over(job: Job) -> None:
    """Standard output gets the id and nothing else."""
    print(job.id)
    tell(f"The server has the job. Watch it with: magi jobs follow {job.id}")


def show_jobs(jobs: Sequence[Job]) -> None:
    if not jobs:
        tell("There are no jobs.")
        return
    rows = [
        (job.id, job.kind, job.status, _done(job), _cost(job), one_line(job.name, 30))
        for job in jobs
    ]
    shown = table(("Job", "Kind", "Status", "Done", "Cost", "Of"), rows)
    shown.columns[0].no_wrap = True
    out.print(shown)


def _done(job: Job) -> str:
    failed = f", {job.failed:,} failed" if job.failed else ""
    return f"{job.done:,}/{job.total:,}{failed}" if job.total else ""


def _cost(job: Job) -> str:
    return f"${job.cost_usd:,.2f}" if job.cost_usd else ""
