"""Taking a job from the queue, and seeing it to its end or handing it back."""

import asyncio
from importlib import import_module
from typing import Any

import structlog
from nats.aio.msg import Msg
from pydantic import TypeAdapter, ValidationError

from magi_gateway.jobs.asking import CANCELLED, Rates, Warrant
from magi_gateway.jobs.batches import run_batch
from magi_gateway.jobs.job_service import CALLER, JobService
from magi_gateway.jobs.row_runner import RowRunner
from magi_gateway.jobs.workspace import clear_leftovers, workspace_of
from magi_shared.batch.scheduler import Stopped
from magi_shared.bus import streams, subjects
from magi_shared.bus.faults import BUS_FAULTS, retry_forever
from magi_shared.contract.base import now
from magi_shared.contract.errors import Problem, Refusal
from magi_shared.contract.jobs import FORMAT, BatchOrder, Order
from magi_shared.contract.later_keys import NeedsUpgrade
from magi_shared.jobs import cancel
from magi_shared.service.worker import Queue, RetryAfter
from magi_shared.stores.jobs import JobStore, Marked, StoredJob

_ORDER: TypeAdapter[Order] = TypeAdapter(Order)
_REPORT_S, _SILENT_S, _NOT_MINE_S = 0.25, 2, 2
_MOST_FALSE_STARTS = 5

Ending = dict[str, Any]
"""The last changes to a job's progress."""


class _Superseded(Exception):
    """Another worker has taken the job over."""


class _Progress:
    """Each write goes on top of the last, so a worker that was thought dead learns of it."""

    def __init__(self, store: JobStore, job: StoredJob, marked: Marked) -> None:
        self._store, self._job = store, job
        self._seq, self.now = marked

    async def mark(self, **changes: Any) -> None:
        self.now = self.now.model_copy(update=changes | {"updated": now()})
        if not (seq := await self._store.mark(self._job.id, self.now, self._seq)):
            raise _Superseded
        self._seq = seq


class JobWorker:
    def __init__(self, jobs: JobService) -> None:
        self._jobs, self._service, self._store = jobs, jobs.cases, jobs.store
        self._rates = Rates(self._service.settings.rate_per_minute)
        self._leaving = False

    def queue(self) -> Queue:
        """An order is never dropped: a job that cannot run marks itself as failed."""
        return Queue(
            "jobs", subjects.job("*", "order"), self._take, stream=streams.JOBS, tries=None
        )

    def leave(self) -> None:
        """A job would outlast any drain, so it goes back to the queue at once."""
        self._leaving = True

    async def _take(self, message: Msg) -> RetryAfter | None:
        job = StoredJob.model_validate_json(message.data)
        progress = _Progress(self._store, job, await self._store.progress(job))
        if progress.now.ended or not await self._store.find(job.id):
            return None
        was_running = progress.now.status == "running"
        if was_running and (now() - progress.now.updated).total_seconds() < _SILENT_S:
            return RetryAfter(_SILENT_S)
        if was_running:
            await asyncio.to_thread(clear_leftovers, job)
        if self._jobs.is_orphan(job):
            return None
        structlog.contextvars.bind_contextvars(job_id=job.id)
        false_starts = progress.now.false_starts + was_running
        try:
            if await self._store.stop_asked(job.id):
                ending: Ending | None = _ended(CANCELLED)
            elif job.command != self._jobs.command:
                return RetryAfter(_NOT_MINE_S)  # It is for a server, with that server's models.
            elif false_starts >= _MOST_FALSE_STARTS:
                ending = _failed("The gateway died again and again on this job. Split its file")
            else:
                ending = await self._watch(job, progress, false_starts)
            await progress.mark(**ending or {"status": "queued"})
        except _Superseded:
            return RetryAfter(_SILENT_S)
        structlog.get_logger().info(f"job {progress.now.status}", owner=job.owner)
        return None if ending else RetryAfter(0)

    async def _watch(self, job: StoredJob, progress: _Progress, false_starts: int) -> Ending | None:
        """None if it is to be handed back."""
        order, caller = _order_of(job), CALLER.validate_python(job.caller)
        await self._service.api_keys.refresh()
        runner = RowRunner(Warrant(self._service, job.id, caller, self._rates.of(caller)), order)
        await progress.mark(status="running", false_starts=false_starts)
        work = asyncio.create_task(self._work(job, order, runner))
        try:
            while not (await asyncio.wait([work], timeout=_REPORT_S))[0]:
                false_starts = 0 if runner.has_ruled else false_starts
                await progress.mark(**runner.figures(), false_starts=false_starts)
                if self._leaving:
                    return None
                if await retry_forever(lambda: self._store.stop_asked(job.id)) == "now":
                    return _ended(CANCELLED) | runner.figures()
        finally:
            await cancel(work)
        return (ending := work.result()) and ending | runner.figures()

    async def _work(self, job: StoredJob, order: Order, runner: RowRunner) -> Ending | None:
        said: Ending = {}
        try:
            await runner.warrant.check()
            async with workspace_of(self._store, job) as place:
                if isinstance(order, BatchOrder):
                    await run_batch(order, place, runner, said)
                else:
                    # SciPy takes a second to import, for which no stream should stand still.
                    await asyncio.to_thread(import_module, "magi_gateway.jobs.examinations")
                    from magi_gateway.jobs.examinations import examine

                    report = await examine(order, place, runner, job.candidate)
                    await self._store.put_report(job.id, report.model_dump_json().encode())
                    said.update(summary=report.summary, failed=report.failed)
        except Stopped as stopped:
            return said | _ended(stopped.problem)
        except Refusal as refusal:
            return said | {"status": "failed", "error": refusal.problem}
        except BUS_FAULTS:
            return None
        except Exception:
            structlog.get_logger().exception("job failed")
            return _failed("The job met a fault in MAGI. The gateway's log has it")
        return said | {"status": "completed"}


def _order_of(job: StoredJob) -> Order:
    try:
        if job.format <= FORMAT:
            return _ORDER.validate_python(job.order)
    except ValidationError:
        pass
    raise NeedsUpgrade(["this job"])


def _ended(why: Problem) -> Ending:
    return {"status": "cancelled" if why == CANCELLED else "stopped", "error": why}


def _failed(message: str) -> Ending:
    return {"status": "failed", "error": Problem(code="unavailable", message=message)}
