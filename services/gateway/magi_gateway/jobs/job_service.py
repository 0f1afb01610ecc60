"""What a caller can do with jobs."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
from pathlib import PurePath

from pydantic import TypeAdapter, ValidationError

from magi_gateway.application.case_service import CaseService
from magi_gateway.application.council_versions import read_draft
from magi_gateway.auth.caller import Caller
from magi_gateway.jobs.workspace import clear_leftovers
from magi_shared.batch.questions import fields_of
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Problem, Refusal, explain, quote
from magi_shared.contract.jobs import (
    PEOPLES_LABELS,
    CalibrationOrder,
    EvaluationOrder,
    Job,
    JobFile,
    JobList,
    JobRow,
    JobRows,
    Order,
)
from magi_shared.contract.request import new_id, to_request
from magi_shared.stores.jobs import Stop, StoredJob

CALLER = TypeAdapter(Caller)

_JOBS_A_PAGE, _ROWS_A_PAGE, _WRITES_AT_ONCE = 50, 200, 100
_LONGEST_NAME_BYTES, _LONGEST_ROW_BYTES = 255, 1000 * 1024
_COMMAND_ENDED = Problem(code="unavailable", message="The command that ran it ended. Run it again")


class JobService:
    """`command` names this gateway if a command started it, and will end it."""

    def __init__(self, cases: CaseService, command: str | None) -> None:
        self.cases, self.command, self.store = cases, command, cases.bus.jobs

    async def upload(self, caller: Caller, name: str, body: AsyncIterable[bytes]) -> JobFile:
        caller.require("ask")
        name = PurePath(name).name
        if not PurePath(name).suffix or "\0" in name or len(name.encode()) > _LONGEST_NAME_BYTES:
            raise Refusal("invalid_request", f"{quote(name)} is not a name such as cases.csv")
        await self.cases.use_quota(caller)
        file_id = new_id()
        try:
            return await self.store.put_file(file_id, name, caller.owner, self._let_in(name, body))
        except Refusal:
            await self.store.delete_file(file_id)
            raise

    async def submit(self, caller: Caller, order: Order) -> Job:
        if isinstance(order, CalibrationOrder) and not order.dry_run:
            caller.require("admin")
        job_id = order.job_id or new_id()
        given = {"kind": order.kind} | order.model_dump(mode="json", exclude_defaults=True)
        given = {key: value for key, value in given.items() if key not in ("job_id", "journal")}
        if not await self.store.find(job_id):
            await self._add(job_id, caller, order, given)
        job = await self.store.find(job_id)
        if not job or (job.owner, job.order) != (caller.owner, given):
            raise Refusal("conflict", f"The id {job_id} belongs to a different job")
        return await self.shown(job)

    async def find(self, caller: Caller, job_id: str) -> StoredJob:
        job = await self.store.find(job_id)
        if job and caller.may_read(job.owner) and not _reveals_more(job, caller):
            return job
        raise Refusal("not_found", f"There is no job {quote(job_id)}")

    async def shown(self, job: StoredJob) -> Job:
        progress = (await self.store.progress(job)).progress
        about = job.model_dump(include={"id", "name", "owner", "created", "order"})
        about["kind"] = job.order["kind"]
        if not progress.ended and self.is_orphan(job):
            about |= {"status": "stopped", "error": _COMMAND_ENDED}
        elif not progress.ended and await self.store.stop_asked(job.id):
            about["status"] = "stopping"
        return Job.model_validate(dict(progress) | about)

    def is_orphan(self, job: StoredJob) -> bool:
        """Its command's model and files are gone, so no other gateway may finish it."""
        return job.command not in (None, self.command)

    async def page(self, caller: Caller, kind: str | None, before: int | None) -> JobList:
        found = [
            (seq, job)
            async for seq, job in self.store.all()
            if caller.may_read(job.owner) and not _reveals_more(job, caller)
            if kind in (None, job.order["kind"]) and not (before and seq >= before)
        ]
        newest = found[: -_JOBS_A_PAGE - 1 : -1]
        return JobList(
            jobs=await asyncio.gather(*(self.shown(job) for _, job in newest)),
            next_before=newest[-1][0] if len(found) > len(newest) else None,
        )

    async def rows(self, caller: Caller, job_id: str, after: int) -> JobRows:
        job, rows = await self.find(caller, job_id), []
        async for seq, row in self.store.rows(job.id, "own", after):
            rows.append(row)
            if len(rows) == _ROWS_A_PAGE:
                return JobRows(rows=rows, after=seq, more=True)
            after = seq
        return JobRows(rows=rows, after=after, more=False)

    async def report(self, caller: Caller, job_id: str) -> bytes:
        job = await self.shown(await self.find(caller, job_id))
        if job.kind == "batch":
            raise Refusal("invalid_request", "A batch has an output, and no report")
        if job.status != "completed":
            raise Refusal("conflict", f"The job is {job.status}, so it has no report")
        return await self.store.report(job.id)

    async def cancel(self, caller: Caller, job_id: str, when: Stop) -> Job:
        job = await self._controlled(caller, job_id)
        if not (await self.shown(job)).ended:
            await self.store.ask_to_stop(job.id, when)
        return await self.shown(job)

    async def delete(self, caller: Caller, job_id: str) -> None:
        job = await self._controlled(caller, job_id)
        if not (await self.shown(job)).ended:
            raise Refusal("conflict", f"Job {job.id} has not ended. Cancel it first")
        await self.erase(job)

    async def erase(self, job: StoredJob) -> None:
        await asyncio.to_thread(clear_leftovers, job)
        await self.store.delete(job)

    async def _controlled(self, caller: Caller, job_id: str) -> StoredJob:
        job = await self.find(caller, job_id)
        # A key that could order a job with no scope can end it too.
        if job.owner != caller.owner or job.files:
            caller.require_control_of(job.owner)
        return job

    async def _add(
        self, job_id: str, caller: Caller, order: Order, given: dict[str, object]
    ) -> None:
        # Reading people's labels takes no scope. Each case that is asked is checked as any other.
        if order.files():
            caller.require("ask")
        candidate = await self._candidate(caller, order)
        files = {id: await self._own_file(caller, id) for id in order.files()}
        await self.cases.use_quota(caller)
        await self.cases.admission.capacity.check_room()
        await self.store.begin(job_id)
        # Before it is queued, so that any job that exists can be resumed by itself alone.
        await self._take_over(job_id, self._earlier_rows(caller, order))
        job = StoredJob(
            id=job_id,
            owner=caller.owner,
            name=files[order.file].name if order.file else PEOPLES_LABELS,
            order=given,
            files=tuple(files),
            caller=CALLER.dump_python(caller, mode="json"),
            candidate=candidate,
            command=self.command,
        )
        await self.store.add(job)
        if order.journal and order.journal not in files:
            await self.store.delete_file(order.journal)

    async def _candidate(self, caller: Caller, order: Order) -> Council | None:
        request = to_request(fields_of(order) | {"question": "?"})
        if isinstance(order, EvaluationOrder) and order.candidate:
            return await read_draft(self.cases, caller, request.council, order.candidate)
        if order.kind == "batch":
            (await self.cases.bus.councils.named(request.council)).adjusted_for(request)
        return None

    async def _own_file(self, caller: Caller, file_id: str) -> JobFile:
        file = await self.store.file(file_id)
        if not file or file.owner != caller.owner:
            raise Refusal("invalid_request", f"You have no file {file_id}. Upload it")
        return file

    async def _earlier_rows(self, caller: Caller, order: Order) -> AsyncIterator[JobRow]:
        if order.journal:
            file = await self._own_file(caller, order.journal)
            async for line in _lines(self.store.content(file)):
                yield _row_in(line)
        if order.resumes:
            earlier = await self.find(caller, order.resumes)
            if not (await self.shown(earlier)).ended:
                raise Refusal("conflict", f"Job {earlier.id} has not ended. Cancel it first")
            for which in ("earlier", "own"):
                async for _, row in self.store.rows(earlier.id, which):
                    yield row

    async def _take_over(self, job_id: str, rows: AsyncIterable[JobRow]) -> None:
        held: dict[str, JobRow] = {}

        async def write() -> None:
            await asyncio.gather(*(self.store.put_row(job_id, "earlier", r) for r in held.values()))
            held.clear()

        async for row in rows:
            held[row.key] = row
            if len(held) == _WRITES_AT_ONCE:
                await write()
        await write()

    async def _let_in(self, name: str, body: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
        size, most = 0, self.cases.settings.max_job_file_bytes
        async for piece in body:
            # A command's own gateway has no gates to protect.
            if (size := size + len(piece)) > most and not self.command:
                why = f"{name} is over {most / 2**20:,.0f} MiB"
                raise Refusal("too_large", f"{why}. Split it, or raise MAGI_MAX_JOB_FILE_BYTES")
            await self.cases.admission.capacity.check_room()
            yield piece


def _reveals_more(job: StoredJob, caller: Caller) -> bool:
    """It read other owners' labels, which not every key of its own owner may."""
    by = CALLER.validate_python(job.caller)
    beyond = any(by.has(scope) and not caller.has(scope) for scope in ("read-all", "approve"))
    return "file" not in job.order and beyond and not caller.has("read-all")


async def _lines(parts: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    rest = b""
    async for part in parts:
        *whole, rest = (rest + part).split(b"\n")
        _check_length(rest)
        for line in filter(bytes.strip, whole):
            yield line
    if rest.strip():
        yield rest


def _row_in(line: bytes) -> JobRow:
    try:
        row = JobRow.model_validate_json(line)
    except ValidationError as error:
        raise Refusal("invalid_request", f"The journal: {explain(error)}") from None
    _check_length(row.model_dump_json().encode())
    return row


def _check_length(line: bytes) -> None:
    if len(line) > _LONGEST_ROW_BYTES:
        raise Refusal("too_large", "A line of the journal is over 1,000 KiB")
