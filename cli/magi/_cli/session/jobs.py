"""A job from the terminal: handing it to a gateway, following it, and Ctrl-C."""

import asyncio
import signal
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import httpx2

from magi._cli.session.connect import COUNCIL, Gateway, connect
from magi._cli.session.local_services import is_alone, with_lasting_url
from magi._cli.session.submit import on_model
from magi._cli.views.job_view import JobBar
from magi._cli.views.loading import show_loading
from magi._cli.views.terminal import err
from magi._connection import Connection, MagiError
from magi_shared.batch.journal import BatchJournal, LastJob
from magi_shared.contract.errors import Refusal
from magi_shared.contract.jobs import Job, JobRows, Order
from magi_shared.contract.request import new_id
from magi_shared.jobs import cancel
from magi_shared.settings import Settings

_RATE_WINDOW_S, _PATIENCE_S = 65, 600
_PIECE_BYTES = 1 << 20


@dataclass(frozen=True)
class Errand:
    """A job that a command wants done."""

    order: Order
    files: Mapping[str, Path]
    """By the field of the order that is to name each."""
    asked: Sequence[dict[str, Any]]
    """For each council that will be asked, the fields of its requests."""
    settings: Settings
    own_files: bool
    """It names agents or councils, which a running server cannot take on."""
    detach: bool


async def run_job(errand: Errand, journal: BatchJournal | None) -> tuple[Job, bytes | None]:
    """Gives the job as it ended, or as it was handed over, and any report.

    The job goes on from the journal, and the journal is kept up with the job.
    """
    settings = errand.settings
    if await is_alone(settings, errand.own_files) and errand.detach:
        message = "--detach leaves the job with a server, and none is running. Start `magi up`"
        raise Refusal("invalid_request", message)
    services = COUNCIL if errand.asked else ("gatekeeper",)
    recorder = ("recorder",) if errand.order.kind == "calibration" else ()
    async with connect(with_lasting_url(settings), (*services, *recorder)) as gateway:
        order = await _with_all_it_names(gateway, errand, journal)
        follower = Follower(gateway.api, order["job_id"], journal)
        try:
            job = await follower.start(order)
            if errand.detach:
                return job, None
            job = await follower.follow()
        except asyncio.CancelledError:
            await follower.wind_down()
            raise
        return job, await report_of(gateway.api, job)


async def catch_up(settings: Settings, journal: BatchJournal) -> None:
    """End a job that an earlier run left behind, and take its rows. Its open cases go on."""
    if not ((last := journal.last_job()) and last.open):
        return
    async with connect(settings) as gateway:
        follower = Follower(gateway.api, last.id, journal)
        if await _exists(gateway.api, last.id):
            await follower.cancel(now=True)
            await follower.until_ended()
        else:
            journal.note_job(None)


async def report_of(api: Connection, job: Job) -> bytes | None:
    if job.kind == "batch" or job.status != "completed":
        return None
    return (await api.request("GET", f"jobs/{job.id}/report")).content


class Follower:
    def __init__(self, api: Connection, job_id: str, journal: BatchJournal | None = None) -> None:
        self._api, self._id, self._journal = api, job_id, journal
        self._after = 0

    async def start(self, order: dict[str, Any]) -> Job:
        before = self._journal and self._journal.last_job()
        self._note(LastJob(self._id, open=True))  # First, so that no job is lost.
        try:
            return Job.model_validate_json((await _post(self._api, "jobs", json=order)).content)
        except MagiError as error:
            if error.code != "unavailable":
                self._note(before or None)
            raise

    async def look(self) -> Job:
        job = Job.model_validate_json((await self._api.request("GET", f"jobs/{self._id}")).content)
        more = True
        while self._journal and more:
            answer = await self._api.request("GET", f"jobs/{self._id}/rows?after={self._after}")
            page = JobRows.model_validate_json(answer.content)
            self._journal.put(page.rows)
            self._after, more = page.after, page.more
        if job.ended:
            self._note(LastJob(self._id, open=False))
        return job

    async def follow(self) -> Job:
        """Until it ends, with a progress bar."""
        bar, loading = JobBar(), asyncio.create_task(show_loading(self._api))
        loading.add_done_callback(lambda _: bar.start())
        try:
            return await self.until_ended(bar)
        finally:
            await cancel(loading)
            bar.stop()

    async def until_ended(self, bar: JobBar | None = None) -> Job:
        pause = 0.02
        while not (job := await self.look()).ended:
            if bar:
                bar.show(job)
            await asyncio.sleep(pause := min(1.3 * pause, 0.5))
        return job

    async def cancel(self, *, now: bool = False) -> None:
        await self._api.request("POST", f"jobs/{self._id}/cancel", params={"now": now})

    async def wind_down(self) -> None:
        async def finish() -> None:
            await self.cancel()
            err.print("Finishing the rows in hand. Press Ctrl-C again to leave them for next time.")
            await self.until_ended()

        async def leave() -> None:
            await self.cancel(now=True)
            await self.look()

        for step in (finish, leave):
            with _interrupting(task := asyncio.create_task(step())):
                await asyncio.gather(task, return_exceptions=True)
            if not task.cancelled():
                return

    def _note(self, job: LastJob | None) -> None:
        if self._journal:
            self._journal.note_job(job)


@contextmanager
def _interrupting(task: asyncio.Task[None]) -> Iterator[None]:
    """Left to asyncio, a second Ctrl-C would cancel every task, a gateway's in mid-request too."""
    loop = asyncio.get_running_loop()
    before = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(task.cancel))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


async def _with_all_it_names(
    gateway: Gateway, errand: Errand, journal: BatchJournal | None
) -> dict[str, Any]:
    api, model = gateway.api, errand.settings.model
    order = errand.order.model_dump(mode="json", exclude_defaults=True)
    order |= {"kind": errand.order.kind, "job_id": new_id(), "model": model}
    for fields in errand.asked if model and not gateway.own else ():
        order |= await on_model(gateway, fields, str(model))
    for field, path in errand.files.items():
        order[field] = await _upload(api, path.name, _Body(partial(_pieces_of, path)))
    if journal and not journal.is_empty():
        if (last := journal.last_job()) and await _exists(api, last.id):
            order["resumes"] = last.id
        else:
            rows = _Body(lambda: (f"{row.model_dump_json()}\n".encode() for row in journal.rows()))
            order["journal"] = await _upload(api, "journal.jsonl", rows)
    return order


@dataclass(frozen=True)
class _Body:
    """Unlike a generator, it can be sent again."""

    pieces: Callable[[], Iterable[bytes]]

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for piece in self.pieces():
            yield piece


def _pieces_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _PIECE_BYTES), b"")


async def _upload(api: Connection, name: str, body: _Body) -> str:
    return str((await _post(api, "job-files", params={"name": name}, content=body)).json()["id"])


async def _post(api: Connection, path: str, **options: Any) -> httpx2.Response:
    since = time.monotonic()
    while True:
        try:
            return await api.request("POST", path, timeout=_PATIENCE_S, **options)
        except MagiError as error:
            if (error.code, error.message) == ("not_found", "Not Found"):
                raise MagiError("unavailable", "This server runs no jobs. Upgrade it") from None
            # A limit that outlasts a minute is the one on the day's spend.
            if error.code != "rate_limited" or time.monotonic() - since > _RATE_WINDOW_S:
                raise
            await asyncio.sleep(1)


async def _exists(api: Connection, job_id: str) -> bool:
    try:
        await api.request("GET", f"jobs/{job_id}")
    except MagiError as error:
        if error.code != "not_found":
            raise
        return False
    return True
