"""A job's files and rows, copied from the bus into a folder that is thrown away."""

import asyncio
import hashlib
import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TypeVar

from magi_shared.batch.journal import BatchJournal, journal_at
from magi_shared.contract.errors import Refusal
from magi_shared.stores.jobs import JobStore, StoredJob

T = TypeVar("T")


@dataclass(frozen=True)
class Workspace:
    folder: Path
    files: dict[str, Path]
    """By their ids."""
    journal: BatchJournal


@asynccontextmanager
async def workspace_of(store: JobStore, job: StoredJob) -> AsyncIterator[Workspace]:
    with (
        TemporaryDirectory(prefix=_prefix(job)) as name,
        journal_at(Path(name, "journal"), job.order.get("model")) as journal,
    ):
        files = {file_id: await _fetch(store, file_id, Path(name)) for file_id in job.files}
        for which in ("earlier", "own"):
            async for _, row in store.rows(job.id, which):
                journal.put([row], once=which == "own")
        try:
            yield Workspace(Path(name), files, journal)
        except Refusal as refusal:
            message = str(refusal)
            for path in files.values():  # Its owner knows a file by its name alone.
                message = message.replace(f"{path.parent}{os.sep}", "")
            raise Refusal(refusal.code, message, refusal.retry_after_s) from None


def clear_leftovers(job: StoredJob) -> None:
    """A gateway that was killed leaves its copy behind, where no deletion would find it."""
    for folder in Path(gettempdir()).glob(f"{_prefix(job)}*"):
        shutil.rmtree(folder, ignore_errors=True)


async def in_thread(work: Callable[[], T]) -> T:
    """If cancelled, it still sees the thread end, since the journal is closed next."""
    thread = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(thread)
    finally:
        while not thread.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([thread])


def _prefix(job: StoredJob) -> str:
    """Two servers on one machine may each have a job of the same id."""
    return f"magi-job-{hashlib.sha256(f'{job.id} {job.created}'.encode()).hexdigest()[:16]}-"


async def _fetch(store: JobStore, file_id: str, folder: Path) -> Path:
    if not (file := await store.file(file_id)):
        raise Refusal("not_found", "The job's file has been deleted")
    path = folder / file_id / file.name
    path.parent.mkdir()
    with path.open("wb") as copy:
        async for part in store.content(file):
            copy.write(part)
    return path
