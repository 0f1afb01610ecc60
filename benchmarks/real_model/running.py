"""Putting each case to a model, through `magi up` and through the gatekeeper's own router."""

import os
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.real_model.cases import HERE, Case, Score
from benchmarks.routing import built_in_intents
from magi import Client, Event, MagiError
from magi._cli.views.loading import show_loading
from magi._connection import Connection
from magi_gatekeeper.routing.classifier import Classifier
from magi_shared.contract.errors import Problem
from magi_shared.contract.result import Result
from magi_shared.models.pacer import Pacers
from magi_shared.settings import Settings
from testbed.processes import is_users_setting, magi_up

Attempt = Callable[[Case], Awaitable[Score]]

_MOST_STEPS = 12
_NO_MODEL = ("bad_key", "unavailable", "rate_limited")
"""These say nothing of the model, so they stop the run, and leave the case for the next."""


async def attempts(model: str, cases: Sequence[Case]) -> AsyncIterator[tuple[Case, Score]]:
    for routes, group in groupby(cases, key=lambda case: case.kind == "route"):
        opened: AbstractAsyncContextManager[Attempt] = (_router if routes else _server)(model)
        async with opened as attempt:
            for case in group:
                started = time.monotonic()
                score = await attempt(case)
                yield case, score.model_copy(update={"seconds": time.monotonic() - started})


@asynccontextmanager
async def _router(model: str) -> AsyncIterator[Attempt]:
    async def route(case: Case) -> Score:
        routed = await classifier.read(case.question, built_in_intents())
        _stop_without_model(routed.cause)
        return Score(
            valid=not routed.cause,
            right=routed.intent == case.expected,
            said=routed.cause.message if routed.cause else f"{routed.intent}",
            usage=routed.usage,
            transcript=[routed.model_dump_json()],
        )

    async with aclosing(Classifier(Settings(routing_model=model), Pacers(1))) as classifier:
        yield route


@asynccontextmanager
async def _server(model: str) -> AsyncIterator[Attempt]:
    """It gets the user's keys and MAGI_MODEL_OPTIONS, and none of their other settings."""
    env = {
        name: value
        for name, value in os.environ.items()
        if is_users_setting(name) and (name == "MAGI_MODEL_OPTIONS" or name[:5] != "MAGI_")
    }
    files = f"--agents={HERE / 'agents'}", f"--councils={HERE / 'councils'}"
    with (
        TemporaryDirectory() as folder,
        magi_up(Path(folder), *files, env=env | {"MAGI_MODEL": model}) as up,
    ):
        async with Client(up.url) as client, Connection(up.url, None) as api:
            await show_loading(api)
            yield partial(_ask, client, api)


async def _ask(client: Client, api: Connection, case: Case) -> Score:
    is_task = case.kind == "task"
    as_task = {"mode": "task", "paused": True, "max_steps": _MOST_STEPS} if is_task else {}
    case_id = await client.submit(case.question, **as_task, **case.fields)
    for name, text in case.files.items():
        await api.request("PUT", f"cases/{case_id}/files/{name}", content=text.encode())
    if is_task:
        await api.request("POST", f"cases/{case_id}/resume")
    events = [event async for event in client.events(case_id)]
    result = await client.result(case_id)
    _stop_without_model(result.error)
    said = result.error.message if result.error else result.response or ""
    if is_task:
        valid = result.status == "completed" and any(e.type == "tool_use" for e in events)
        work = await _file(api, result, case.in_file) if case.in_file else said
        right = valid and bool(re.search(case.expected, work))
    else:
        valid = bool(result.final and not result.final.degraded)
        right = bool(result.final and case.expected in (result.final.verdict, result.final.choice))
        said = said or (result.final.summary if result.final else "")
    return Score(valid=valid, right=right, said=said, usage=result.usage, transcript=_told(events))


async def _file(api: Connection, result: Result, name: str) -> str:
    try:
        return (await api.request("GET", f"cases/{result.case_id}/files/{name}")).text
    except MagiError:
        return ""


def _stop_without_model(cause: Problem | None) -> None:
    if cause and cause.code in _NO_MODEL:
        raise SystemExit(cause.message)


def _told(events: Sequence[Event]) -> list[str]:
    """Each seat's words and calls in turn."""
    lines = []
    of_seats = sorted((e for e in events if e.agent), key=lambda event: event.agent or "")
    for (agent, kind), run in groupby(of_seats, key=lambda event: (event.agent, event.type)):
        if kind in ("thinking", "reasoning"):
            lines.append(f"{agent} {kind}: {''.join(event.content or '' for event in run)}")
        elif kind in ("tool_use", "tool_result", "verdict", "response", "error", "evaluation"):
            shown = {"tool", "input", "output", "data", "content", "error"}
            lines += [f"{agent} {e.model_dump_json(include=shown, exclude_none=True)}" for e in run]
    return lines
