"""`magi jobs`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from magi._cli.options import AsJson, ServerFlags
from magi._cli.table_options import Errors, Html

app = Typer(
    help="Follow, fetch or cancel batches, evaluations and calibrations.", no_args_is_help=True
)

JobId = Annotated[str, Argument(help="As --detach printed it.")]


@dataclass(kw_only=True)
class ResultFlags:
    out: Annotated[
        Path | None, Option("--out", "-o", dir_okay=False, help="For a batch: where to write it.")
    ] = None
    as_json: AsJson = False
    errors: Errors = False
    html: Html = None


@app.command("list")
def list_jobs(
    limit: Annotated[int, Option(min=1, help="How many, newest first.")] = 20,
    as_json: AsJson = False,
    *,
    flags: ServerFlags,
) -> None:
    """List the jobs that you may see."""
    from pydantic_core import to_json

    from magi._cli.actions import jobs
    from magi._cli.session.signals import run_async
    from magi._cli.views.job_view import show_jobs
    from magi._cli.views.terminal import print_json

    found = run_async(jobs.list_jobs(flags.settings, limit))
    if as_json:
        print_json(to_json({"jobs": found}).decode())
    else:
        show_jobs(found)


@app.command()
def follow(job_id: JobId, *, result: ResultFlags, flags: ServerFlags) -> int:
    """Wait for a job, and end as its own command would have. Ctrl-C leaves it running."""
    return _end(job_id, result, flags, wait=True)


@app.command()
def fetch(job_id: JobId, *, result: ResultFlags, flags: ServerFlags) -> int:
    """Get a job's result without waiting. Exits with 4 if it has not completed."""
    return _end(job_id, result, flags, wait=False)


@app.command()
def cancel(
    job_id: JobId,
    now: Annotated[bool, Option("--now", help="Do not wait for the cases that are open.")] = False,
    *,
    flags: ServerFlags,
) -> None:
    """Stop a job. What has been ruled on is kept."""
    from magi._cli.actions import jobs
    from magi._cli.session.signals import run_async

    job = run_async(jobs.cancel(flags.settings, job_id, now=now))
    print(f"The {job.kind} is {job.status}, at {job.done:,} of {job.total:,}.")


@app.command()
def delete(job_id: JobId, *, flags: ServerFlags) -> None:
    """Delete a job that has ended, with its file and its results. Its cases stay."""
    from magi._cli.actions.jobs import checked
    from magi._cli.session.connect import call

    call(flags.settings, "DELETE", f"jobs/{checked(job_id)}", repeatable=False)
    print("Deleted.")


def _end(job_id: str, result: ResultFlags, flags: ServerFlags, *, wait: bool) -> int:
    from magi._cli.actions import jobs
    from magi._cli.session.signals import run_async

    job, report = run_async(jobs.fetch(flags.settings, job_id, result.out, wait=wait))
    if not report:
        return jobs.tell_of(job, result.out, as_json=result.as_json)
    from magi._cli.actions.evaluation import Output
    from magi_shared.evaluation.report import JobReport

    (output := Output(result.as_json, result.errors, result.html)).check()
    return output.show(JobReport.model_validate_json(report))
