"""What `magi task` does: start a task, watch it, and hand over what it made."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from magi._cli.actions import task_files
from magi._cli.actions.cases import path_of
from magi._cli.exits import Exit
from magi._cli.session.connect import Gateway, connect, find_running
from magi._cli.session.follow import WaitPolicy, follow
from magi._cli.session.local_services import connect_for, connect_for_case
from magi._cli.session.prompts import command
from magi._cli.session.submit import submit
from magi._cli.views.loading import show_loading
from magi._cli.views.output import exit_for
from magi._cli.views.screen import Screen
from magi._cli.views.terminal import err, harmless, print_json, tell
from magi._cli.views.vote_view import ending
from magi._connection import MagiError
from magi_shared.contract.errors import Refusal
from magi_shared.contract.files import File
from magi_shared.contract.request import Request, new_id
from magi_shared.contract.result import Result
from magi_shared.settings import Settings

_GRACE_S = 5


@dataclass(frozen=True)
class TaskOptions:
    """How the user wants a task watched, and what they want of it at the end."""

    settings: Settings
    own_files: bool
    detach: bool
    wait: bool
    as_json: bool
    output: Path | None
    force: bool

    async def check(self) -> None:
        if self.detach and (self.wait or self.output):
            raise Refusal("invalid_request", "--detach does not stay for --wait or --output")
        if self.detach and not await find_running(self.settings, lasting=True):
            raise Refusal(
                "invalid_request", "--detach needs a server. Run `magi up`, or give --url"
            )
        if self.output:
            task_files.check_destination(self.output, force=self.force)


async def start(options: TaskOptions, request: Request, supplied: Sequence[Path]) -> Exit:
    await options.check()
    files, case_id = task_files.gather(supplied), request.case_id or new_id()
    if files:
        request = request.model_copy(update={"paused": True})
    async with connect_for(options.settings, request, own_files=options.own_files) as gateway:
        await submit(gateway, options.settings, request, case_id)
        resumed_at = await _furnish(gateway, case_id, files) if files else None
        return await _watch(gateway, options, case_id, resumed_at, pauses=True)


async def rejoin(options: TaskOptions, case_id: str, *, resume: bool) -> Exit:
    await options.check()
    async with connect_for_case(options.settings, case_id, own_files=options.own_files) as gateway:
        resumed_at = await _steer(gateway, case_id, "resume") if resume else None
        return await _watch(gateway, options, case_id, resumed_at, pauses=resume or gateway.own)


async def files_of(settings: Settings, case_id: str) -> list[File]:
    async with connect(settings) as gateway:
        return await task_files.listing(gateway.api, case_id)


async def download(settings: Settings, case_id: str, folder: Path, only: Sequence[str]) -> None:
    async with connect(settings) as gateway:
        await _save(gateway, case_id, folder, only)


async def _furnish(gateway: Gateway, case_id: str, files: dict[str, Path]) -> datetime:
    try:
        with err.status("Supplying files"):
            await task_files.supply(gateway.api, case_id, files)
        return await _steer(gateway, case_id, "resume")
    except BaseException:
        # It must neither stay paused for ever, nor run on half of its files.
        with suppress(MagiError, TimeoutError):
            async with asyncio.timeout(_GRACE_S):
                await gateway.client.cancel(case_id)
        raise


async def _watch(
    gateway: Gateway,
    options: TaskOptions,
    case_id: str,
    resumed_at: datetime | None,
    *,
    pauses: bool,
) -> Exit:
    if options.detach:
        result = await gateway.client.result(case_id)
        print_json(result.model_dump_json()) if options.as_json else print(case_id)
        return Exit.APPROVED
    tell(f"Task {case_id}. Ctrl-C {'pauses it' if pauses else 'leaves it running'}.", "dim")
    prompts = sys.stdin.isatty() and sys.stderr.isatty()
    wait_policy = WaitPolicy(stays=options.wait, prompts=prompts, resumed_at=resumed_at)
    try:
        await show_loading(gateway.api)
        result = await follow(gateway, options.settings, case_id, Screen(err), wait_policy)
    except asyncio.CancelledError:
        if pauses:
            await _pause(gateway, options.settings, case_id)
        raise
    _report(result, as_json=options.as_json)
    if options.output and not result.waiting:
        await _save(gateway, case_id, options.output, ())
    return exit_for(result)


async def _pause(gateway: Gateway, settings: Settings, case_id: str) -> None:
    with suppress(MagiError, TimeoutError):
        async with asyncio.timeout(_GRACE_S):
            await _steer(gateway, case_id, "pause")
            again = command(settings, "task", "resume", case_id, runs_agents=True)
            tell(f"Paused. To go on:\n  {again}")
            # Its deadline stands still only once its worker has seen the pause.
            while gateway.own and (await gateway.client.result(case_id)).status == "running":  # noqa: ASYNC110
                await asyncio.sleep(0.1)


async def _steer(gateway: Gateway, case_id: str, action: str) -> datetime:
    response = await gateway.api.request("POST", f"{path_of(case_id)}/{action}")
    return datetime.fromisoformat(response.json()["ts"])


def _report(result: Result, *, as_json: bool) -> None:
    """Only the answer goes to standard output."""
    if as_json:
        print_json(result.model_dump_json())
    elif result.response:
        print(harmless(result.response), flush=True)
    err.print(ending(result))


async def _save(gateway: Gateway, case_id: str, folder: Path, only: Sequence[str]) -> None:
    count = await task_files.save(gateway.api, case_id, folder, only)
    tell(f"Saved {count} file{'s' * (count != 1)} in {folder}." if count else "It has no files.")
