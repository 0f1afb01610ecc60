"""Jobs on the bus: what was ordered, how far it has come, and its rows and files."""

from collections.abc import AsyncIterable, AsyncIterator, Sequence
from contextlib import aclosing
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

from pydantic import Field

from magi_shared.bus import subjects
from magi_shared.bus.faults import retry_forever
from magi_shared.bus.log import Log
from magi_shared.contract.base import Frozen, now
from magi_shared.contract.councils import Council
from magi_shared.contract.jobs import FORMAT, JobFile, JobProgress, JobRow
from magi_shared.contract.request import is_id

_PART_BYTES = 512 * 1024
_MOST_ROWS_ERASED = 1000
"""More would take minutes to overwrite, and fill blocks of their own, which NATS drops."""

Stop = Literal["soon", "now"]
"""Whether the cases that are open are waited for."""
Rows = Literal["earlier", "own"]
"""Those that a job took over, and those that it has asked."""


class StoredJob(Frozen):
    """It never changes."""

    format: int = FORMAT
    id: str
    owner: str
    name: str
    order: dict[str, Any]
    files: tuple[str, ...]
    caller: dict[str, Any]
    """Who it acts as, in the gateway's own terms."""
    candidate: Council | None = None
    command: str | None = None
    """It was given to a command's own services, and ends with them."""
    created: datetime = Field(default_factory=now)


class StoredProgress(JobProgress):
    false_starts: int = 0
    """How many workers have died on it since it last got anywhere."""


class Marked(NamedTuple):
    seq: int
    progress: StoredProgress


def _shelf(file_id: str) -> str:
    """Stands where a job's id would, and can be no job's."""
    return f"file={file_id}"


class JobStore:
    """The stream keeps only the last entry of each subject."""

    def __init__(self, log: Log) -> None:
        self._log = log

    async def size(self) -> int:
        return await self._log.size()

    async def begin(self, job_id: str) -> None:
        """Comes before all else, so that `drop_loose` finds what is never finished."""
        await self._log.add(subjects.job(job_id, "begun"), now().isoformat().encode())

    async def add(self, job: StoredJob) -> bool:
        """This queues it. False if the id is taken."""
        subject = subjects.job(job.id, "order")
        return await self._log.append(subject, job.model_dump_json().encode()) is not None

    async def find(self, job_id: str) -> StoredJob | None:
        entry = await self._log.last(subjects.job(job_id, "order")) if is_id(job_id) else None
        return StoredJob.model_validate_json(entry.data) if entry else None

    async def all(self) -> AsyncIterator[tuple[int, StoredJob]]:
        """Oldest first."""
        async for entry in self._log.read(subjects.job("*", "order")):
            yield entry.seq, StoredJob.model_validate_json(entry.data)

    async def progress(self, job: StoredJob) -> Marked:
        if entry := await self._log.last(subjects.job(job.id, "progress")):
            return Marked(entry.seq, StoredProgress.model_validate_json(entry.data))
        return Marked(0, StoredProgress(updated=job.created))

    async def mark(self, job_id: str, progress: StoredProgress, after: int) -> int | None:
        """None if another worker has written since `after`."""
        data = progress.model_dump_json().encode()
        return await self._log.append_retrying(subjects.job(job_id, "progress"), data, after)

    async def ask_to_stop(self, job_id: str, when: Stop) -> None:
        if await self.stop_asked(job_id) != "now":
            await self._log.add(subjects.job(job_id, "stop"), when.encode())

    async def stop_asked(self, job_id: str) -> Stop | None:
        entry = await self._log.last(subjects.job(job_id, "stop"))
        return ("now" if entry.data == b"now" else "soon") if entry else None

    async def put_row(self, job_id: str, which: Rows, row: JobRow) -> None:
        subject, data = subjects.job(job_id, f"{which}.{row.key}"), row.model_dump_json().encode()
        await retry_forever(lambda: self._log.add(subject, data))

    async def rows(
        self, job_id: str, which: Rows, after: int = 0
    ) -> AsyncIterator[tuple[int, JobRow]]:
        async for entry in self._log.read(subjects.job(job_id, f"{which}.*"), after):
            yield entry.seq, JobRow.model_validate_json(entry.data)

    async def put_report(self, job_id: str, report: bytes) -> None:
        await self._log.erase(subjects.job(job_id, "part.*"))
        for start in range(0, len(report), _PART_BYTES):
            await self._put_part(job_id, start, report[start : start + _PART_BYTES])

    async def report(self, job_id: str) -> bytes:
        return b"".join([part async for part in self._parts(job_id)])

    async def delete(self, job: StoredJob) -> None:
        """With those of its files that no other job names."""
        shared = {
            file async for _, other in self.all() if other.id != job.id for file in other.files
        }
        for file_id in set(job.files) - shared:
            await self.delete_file(file_id)
        rows = [subjects.job(job.id, f"{which}.*") for which in get_args(Rows)]
        if await self._has_more_than(_MOST_ROWS_ERASED, rows):
            for subject in rows:
                await self._log.purge(subject)
        # The order goes last, so that a deletion that was cut short can be asked for again.
        for subject in (*rows, subjects.job(job.id, "part.*"), subjects.job(job.id, ">")):
            await self._log.erase(subject)
        await self._log.shed_purged()  # The stream has dropped each row's earlier versions.

    async def put_file(self, id: str, name: str, owner: str, body: AsyncIterable[bytes]) -> JobFile:
        shelf, size, held = _shelf(id), 0, bytearray()
        await self.begin(shelf)
        async for piece in body:
            held += piece
            while len(held) >= _PART_BYTES:
                await self._put_part(shelf, size, bytes(held[:_PART_BYTES]))
                del held[:_PART_BYTES]
                size += _PART_BYTES
        await self._put_part(shelf, size, bytes(held))
        file = JobFile(id=id, name=name, owner=owner, size=size + len(held))
        await self._log.add(subjects.job(shelf, "about"), file.model_dump_json().encode())
        return file

    async def file(self, file_id: str) -> JobFile | None:
        entry = await self._log.last(subjects.job(_shelf(file_id), "about"))
        return JobFile.model_validate_json(entry.data) if entry else None

    def content(self, file: JobFile) -> AsyncIterator[bytes]:
        return self._parts(_shelf(file.id))

    async def delete_file(self, file_id: str) -> None:
        await self._log.erase(subjects.job(_shelf(file_id), ">"))

    async def drop_loose(self, before: datetime) -> None:
        """Files that no job names, and jobs that were never queued, if they are that old."""
        begun = [entry async for entry in self._log.read(subjects.job("*", "begun"))]
        used = {name async for _, job in self.all() for name in (job.id, *map(_shelf, job.files))}
        for entry in begun:
            name = subjects.case_id_in(entry.subject)
            if name not in used and datetime.fromisoformat(entry.data.decode()) < before:
                await self._log.erase(subjects.job(name, ">"))

    async def _has_more_than(self, most: int, patterns: Sequence[str]) -> bool:
        for pattern in patterns:
            async with aclosing(self._log.read(pattern)) as entries:
                async for _ in entries:
                    if (most := most - 1) < 0:
                        return True
        return False

    async def _put_part(self, shelf: str, start: int, part: bytes) -> None:
        await self._log.add(subjects.job(shelf, f"part.{start}"), part)

    async def _parts(self, shelf: str) -> AsyncIterator[bytes]:
        async for entry in self._log.read(subjects.job(shelf, "part.*")):
            yield entry.data
