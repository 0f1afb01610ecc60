"""A run from the terminal: finding a gateway, the progress bar, and Ctrl-C."""

import asyncio
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json
from rich import progress

from magi._cli.session.connect import COUNCIL, Gateway, connect
from magi._cli.session.local_services import is_alone, with_lasting_url
from magi._cli.session.submit import on_model
from magi._cli.views.loading import show_loading
from magi._cli.views.terminal import err
from magi._connection import Connection, MagiError
from magi_shared.batch.budget import CostCap
from magi_shared.batch.journal import BatchJournal
from magi_shared.batch.scheduler import Scheduler
from magi_shared.contract.request import Request
from magi_shared.contract.result import Result
from magi_shared.jobs import cancel
from magi_shared.settings import Settings

_RATE_WINDOW_S, _PATIENCE_S = 65, 600


@dataclass(frozen=True)
class BatchOptions:
    settings: Settings
    concurrency: int
    max_cost: float | None
    own_files: bool = False
    """It names agents or councils, which a running server cannot take on."""
    trial: bool = False
    """Only the votes are wanted, so a case that waits for a person is withdrawn."""


def run_batch(
    run: BatchOptions, journal: BatchJournal, requests: Iterable[tuple[int, Request]], label: str
) -> str | None:
    """Get an answer to every request into the journal. Gives the reason, if it stopped short."""
    wanted, due = journal.want(requests, votes_only=run.trial)
    if due < wanted:
        err.print(f"{wanted - due:,} of {wanted:,} were ruled on in an earlier run.", style="dim")
    return asyncio.run(_work(run, journal, label, wanted, wanted - due)) if due else None


async def _work(
    run: BatchOptions, journal: BatchJournal, label: str, total: int, done: int
) -> str | None:
    settings, budget, bar = run.settings, CostCap(run.max_cost, *journal.costs()), _bar()
    await is_alone(settings, run.own_files)
    task = bar.add_task(label, total=total, completed=done, cost="")

    async with connect(with_lasting_url(settings), COUNCIL) as gateway:

        async def told(result: Result) -> None:
            if run.trial and result.status == "waiting":
                with suppress(MagiError):
                    await gateway.client.cancel(result.case_id)
            bar.update(task, advance=1, cost=f"${budget.spent:,.2f}" if budget.spent else "")

        fields = await _in_background(gateway)
        if settings.model and not gateway.own:
            fields |= await on_model(
                gateway, from_json(next(journal.due()).request), settings.model
            )
        scheduler = Scheduler(_OverHttp(gateway.api, fields), journal, budget, told)
        loading = asyncio.create_task(show_loading(gateway.api))
        loading.add_done_callback(lambda _: bar.start())
        try:
            stopped = await scheduler.all(run.concurrency)
            await scheduler.finish()
            return stopped
        except asyncio.CancelledError:
            await _wind_down(scheduler)
            raise
        finally:
            await scheduler.stop_waiting()
            await cancel(loading)
            bar.stop()


@dataclass(frozen=True)
class _OverHttp:
    api: Connection
    fields: dict[str, Any]
    """Added to every request."""

    async def ask(self, request: dict[str, Any]) -> Result:
        since, body = time.monotonic(), request | self.fields
        waiting: dict[str, Any] = {"params": {"wait": True}, "timeout": 2 * _PATIENCE_S}
        while True:
            try:
                async with asyncio.timeout(_PATIENCE_S):
                    response = await self.api.request("POST", "cases", json=body, **waiting)
                return Result.model_validate_json(response.content)
            except TimeoutError:
                since = time.monotonic()  # It may be queued for any length of time.
            except MagiError as error:
                # A limit that outlasts a minute is the one on the day's spend.
                if error.code != "rate_limited" or time.monotonic() - since > _RATE_WINDOW_S:
                    raise
                await asyncio.sleep(1)

    async def has(self, case_id: str) -> bool:
        try:
            await self.api.request("GET", f"cases/{case_id}")
        except MagiError as error:
            if error.code != "not_found":
                raise
            return False
        return True


async def _in_background(gateway: Gateway) -> dict[str, Any]:
    """A gateway that has not been upgraded yet would refuse the key."""
    known = (await gateway.api.request("GET", "server")).json().get("later_keys", ())
    return {"background": True} if "request.background" in known else {}


async def _wind_down(scheduler: Scheduler) -> None:
    """Left to asyncio, a second Ctrl-C would cancel every task, a gateway's in mid-request too."""
    loop, finishing = asyncio.get_running_loop(), asyncio.create_task(scheduler.finish())
    before = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(finishing.cancel))
    err.print("Finishing the rows in hand. Press Ctrl-C again to leave them for next time.")
    await asyncio.gather(finishing, return_exceptions=True)
    signal.signal(signal.SIGINT, before)


def _bar() -> progress.Progress:
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[cost]}"),
        progress.TimeRemainingColumn(),
        console=err,
        transient=True,
        disable=not err.is_terminal,
    )
