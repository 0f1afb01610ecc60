"""Batches, evaluations and calibrations, and the tables that go in and come out."""

import asyncio
import sys
from collections.abc import AsyncIterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import FileResponse

from magi_gateway.jobs.batches import write_output
from magi_gateway.jobs.job_service import JobService
from magi_gateway.jobs.reading import Reader
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.errors import Refusal
from magi_shared.contract.jobs import NOTES, Job, JobFile, JobList, JobRows, Order, TableFormat
from magi_shared.contract.request import CouncilName

router = APIRouter(prefix="/api/v1", tags=["jobs"])

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_A_TABLE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": _BYTES}}}


async def _jobs(http: Request) -> JobService:
    jobs: JobService = http.app.state.jobs
    return jobs


async def _folder() -> AsyncIterator[Path]:
    """It lasts until the response has been sent."""
    with TemporaryDirectory(prefix="magi-table-") as name:
        yield Path(name)


TheJobs = Annotated[JobService, Depends(_jobs)]
Folder = Annotated[Path, Depends(_folder)]


@router.post(
    "/job-files",
    status_code=201,
    max_body_size=sys.maxsize,  # The limit is a setting, and is kept as the body comes in.
    openapi_extra={"requestBody": {"required": True, "content": _BYTES}},
)
async def upload_job_file(name: str, http: Request, jobs: TheJobs, caller: TheCaller) -> JobFile:
    """The body is the file. Its `name` ends as its format does, such as `cases.xlsx`."""
    if http.headers.get("Content-Type", "").lower().startswith("multipart/"):
        message = "Send the file itself as the body, as `curl --data-binary @FILE` does"
        raise Refusal("invalid_request", message)
    return await jobs.upload(caller, name, http.stream())


@router.post("/jobs", status_code=202)
async def start_job(order: Order, jobs: TheJobs, caller: TheCaller) -> Job:
    """It runs under this key's scopes and quotas, and stops if the key is revoked."""
    return await jobs.submit(caller, order)


@router.get("/jobs")
async def list_jobs(
    jobs: TheJobs,
    caller: TheCaller,
    kind: Literal["batch", "evaluation", "calibration"] | None = None,
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
) -> JobList:
    return await jobs.page(caller, kind, before)


@router.get("/jobs/{job_id}")
async def read_job(job_id: str, jobs: TheJobs, caller: TheCaller) -> Job:
    return await jobs.shown(await jobs.find(caller, job_id))


@router.post("/jobs/{job_id}/cancel")
async def cancel_job(job_id: str, jobs: TheJobs, caller: TheCaller, now: bool = False) -> Job:
    """It starts no more cases. With `now`, it does not wait for those that are open."""
    return await jobs.cancel(caller, job_id, "now" if now else "soon")


@router.delete("/jobs/{job_id}", status_code=204)
async def delete_job(job_id: str, jobs: TheJobs, caller: TheCaller) -> None:
    """With its rows, its report and any file that no other job names. Its cases stay."""
    await jobs.delete(caller, job_id)


@router.get("/jobs/{job_id}/rows")
async def job_rows(
    job_id: str, jobs: TheJobs, caller: TheCaller, after: Annotated[int, Query(ge=0, lt=2**63)] = 0
) -> JobRows:
    """The cases that it has asked, as they move on."""
    return await jobs.rows(caller, job_id, after)


@router.get("/jobs/{job_id}/report", response_model=dict[str, Any])
async def job_report(job_id: str, jobs: TheJobs, caller: TheCaller) -> Response:
    """Its `evaluation` or `calibration` is what that command prints with `--json`."""
    return Response(await jobs.report(caller, job_id), media_type="application/json")


@router.get("/jobs/{job_id}/output", **_A_TABLE)
async def job_output(
    job_id: str, jobs: TheJobs, caller: TheCaller, folder: Folder, format: TableFormat = "csv"
) -> Response:
    """A batch's table, with the rulings that there are so far."""
    job, path = await jobs.find(caller, job_id), folder / f"rulings.{format}"
    await write_output(jobs.store, job, path)
    return _download(path)


@router.get("/labels/export", **_A_TABLE)
async def export_labels(
    service: TheService,
    caller: TheCaller,
    folder: Folder,
    council: CouncilName = "default",
    all_labels: bool = False,
    format: TableFormat = "jsonl",
) -> Response:
    """People's labels with their cases and votes. The header `Magi-Notes` says what is left out."""
    # SciPy takes a second to import, for which no stream should stand still.
    await asyncio.to_thread(import_module, "magi_gateway.jobs.label_export")
    from magi_gateway.jobs import label_export

    reader, path = Reader(service, caller), folder / f"{council}-labels.{format}"
    notes = await label_export.export_labels(reader, council, path, every=all_labels)
    return _download(path, {NOTES: " | ".join(notes)})


def _download(path: Path, headers: dict[str, str] | None = None) -> Response:
    headers = {"X-Content-Type-Options": "nosniff"} | (headers or {})
    return FileResponse(path, 200, headers, "application/octet-stream", filename=path.name)
