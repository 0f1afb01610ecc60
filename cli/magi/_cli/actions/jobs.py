"""What `magi jobs` does, and how any command's job ends."""

from collections.abc import Mapping
from pathlib import Path

from magi._cli.actions.downloads import download_table
from magi._cli.exits import Exit, for_refusal
from magi._cli.session.connect import connect
from magi._cli.session.jobs import Follower, report_of
from magi._cli.views.terminal import complain, out, plain, print_json, tell
from magi._connection import MagiError
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.jobs import Job, JobList
from magi_shared.contract.request import is_id
from magi_shared.settings import Settings
from magi_shared.tables.writing import check_destination


def checked(job_id: str) -> str:
    if not is_id(job_id := job_id.strip()):
        raise Refusal("not_found", f"There is no job {quote(job_id)}")
    return job_id


async def list_jobs(settings: Settings, limit: int) -> list[Job]:
    found: list[Job] = []
    wanted: dict[str, int] = {}
    async with connect(settings) as gateway:
        while len(found) < limit:
            answer = await gateway.api.request("GET", "jobs", params=wanted)
            page = JobList.model_validate_json(answer.content)
            found += page.jobs
            if not page.next_before:
                break
            wanted["before"] = page.next_before
    return found[:limit]


async def fetch(
    settings: Settings, job_id: str, path: Path | None, *, wait: bool
) -> tuple[Job, bytes | None]:
    """The job and any report. A batch's output goes to `path`."""
    async with connect(settings) as gateway:
        job = await (follower := Follower(gateway.api, checked(job_id))).look()
        if path and job.kind != "batch":
            raise Refusal("invalid_request", "--out is for a batch. Use --json or --html")
        if path:
            check_destination(path)
        if wait and not job.ended:
            if gateway.own:
                raise Refusal("unavailable", "No server is running the job. Start `magi up`")
            job = await follower.follow()
        if path:
            await download_table(gateway.api, f"jobs/{job.id}/output", path)
        return job, await report_of(gateway.api, job)


async def cancel(settings: Settings, job_id: str, *, now: bool) -> Job:
    async with connect(settings) as gateway:
        await (follower := Follower(gateway.api, checked(job_id))).cancel(now=now)
        return await follower.until_ended()


def tell_of(job: Job, path: Path | None, *, as_json: bool) -> int:
    """Of a batch, or of a job that has no report. Gives the exit code."""
    for note in job.notes:
        tell(note)
    for fault in job.faults:
        complain(fault)
    cost = f" Cost: ${job.cost_usd:,.4f}." if job.cost_usd else ""
    stands = job.summary or f"The {job.kind} is {job.status}, at {job.done:,} of {job.total:,}"
    written = f" Written to {path}" if path else ""
    if as_json:
        print_json(job.model_dump_json())
    else:
        out.print(plain(f"{stands}.{cost}{written}"), soft_wrap=True)
    if job.error:
        complain(job.error.message)
    if job.kind == "batch" and job.summary and not path:
        tell(f"Get the rulings with: magi jobs fetch {job.id} --out rulings.csv")
    if job.status == "completed":
        return exit_code(job.rows)
    return for_refusal(job.error.code) if job.error else Exit.NO_DECISION


def exit_code(rows: Mapping[str, int]) -> int:
    """Of a batch, by how many of its rows have each verdict or status."""
    if any(map(rows.get, ("failed", "cancelled", "pending"))):
        return Exit.NO_DECISION
    return Exit.BAD_INPUT if rows.get("invalid") else Exit.HELD if rows.get("waiting") else 0


def raise_if_failed(job: Job) -> None:
    if job.status == "failed" and job.error:
        raise MagiError(job.error.code, job.error.message)
