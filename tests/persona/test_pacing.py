"""One pace for each model, through whole deployments."""

import asyncio
import time
from dataclasses import replace

import pytest

from testbed.deployment import MODEL
from testbed.scripted_model import RateLimit, Reply, default
from tests.waiting import eventually

CORE = "gatekeeper", "persona", "judge", "gateway"


def refusing(times, **fields):
    refusals = iter(range(times))
    return lambda seen: (
        default(seen) if next(refusals, None) is None else Reply(status=429, **fields)
    )


async def test_a_429_uses_up_no_try(deploy):
    magi = await deploy(*CORE, model_tries=1)
    magi.model.script = refusing(15, retry_after=0)
    case_id = await magi.client.submit("Ship it?")
    events = [event async for event in magi.client.events(case_id)]
    assert events[-1].result.final.vote_count.approve == 3
    assert sum(event.type == "agent_start" for event in events) == 3


async def test_a_gate_that_is_throttled_to_its_deadline_says_so(deploy):
    magi = await deploy(*CORE)
    magi.model.script = lambda _: Reply(status=429, retry_after=30)
    result = await magi.client.ask("Ship it?", deadline_s=20)
    assert (result.status, result.error.code) == ("failed", "rate_limited")
    assert len(magi.model.calls) <= 3


@pytest.mark.slow
async def test_time_in_the_model_s_queue_does_not_count_against_background_work(deploy):
    magi = await deploy(*CORE)
    magi.model.script = refusing(1, retry_after=3)
    task = magi.client.ask("Work", mode="task", deadline_s=2)
    row = magi.client.ask("Ship it?", background=True, deadline_s=2)
    task, row = await asyncio.gather(task, row)
    assert (task.status, row.final.vote_count.approve) == ("completed", 3)


async def test_a_batch_that_fills_an_agent_neither_expires_nor_holds_up_a_gate(deploy):
    magi, held = await deploy(*CORE, concurrency=1), asyncio.Event()
    magi.model.script = lambda seen: replace(
        default(seen), gate=held if "First" in seen.prompt else None
    )
    await magi.client.submit("First?", background=True)
    await eventually(lambda: len(magi.model.calls) == 3)
    queued = await magi.client.submit("Second?", background=True, deadline_s=1)
    assert (await magi.client.ask("A gate?")).approved
    await asyncio.sleep(1.5)  # Nothing is to happen as its deadline passes.
    held.set()
    assert (await magi.client.wait(queued)).final.vote_count.approve == 3


async def test_background_work_that_is_not_queued_keeps_its_deadline(magi):
    magi.model.script = lambda seen: replace(default(seen), fault="silence")
    result = await magi.client.ask("Ship it?", background=True, deadline_s=0.5)
    assert (result.status, result.error.code) == ("failed", "deadline_exceeded")


@pytest.mark.slow
async def test_replicas_keep_to_one_limit_that_is_set_and_a_gate_goes_first(deploy):
    options = {MODEL: {"requests_per_minute": 600}}
    magi = await deploy(*CORE, "persona-2", model_options=options, concurrency=4)
    magi.model.limit = limit = RateLimit(600, burst_s=1, tells="nothing")
    rows = [magi.client.ask(f"Row {n}?", background=True) for n in range(20)]
    batch = asyncio.gather(*rows)
    await eventually(lambda: len(magi.model.calls) >= 3)
    assert (await magi.client.ask("A gate?")).approved
    assert all(row.final.vote_count.approve == 3 for row in await batch)
    assert limit.refused == 0
    assert not any("A gate?" in call.prompt for call in magi.model.calls[-10:])


async def test_the_router_waits_for_what_a_seat_was_told(deploy):
    magi, times = await deploy(*CORE), []

    def script(seen):
        times.append(time.monotonic())
        return Reply(status=429, retry_after=1) if len(times) == 1 else default(seen)

    magi.model.script = script
    await magi.client.submit("Work", mode="task")
    await eventually(lambda: times)
    await magi.client.ask("A note", mode="auto")
    assert times[1] - times[0] >= 1


async def test_pings_keep_a_call_alive(deploy):
    magi = await deploy(*CORE, silence_s=1, model_tries=1)
    magi.model.script = lambda seen: replace(default(seen), pings=[0.2] * 8)
    assert (await magi.client.ask("Ship it?")).final.vote_count.approve == 3


async def test_a_slow_model_gets_a_longer_deadline_unless_one_is_given(deploy):
    magi = await deploy(*CORE, model="openai:granite")

    async def deadline_s(**fields):
        case_id = await magi.client.submit("Merge?", **fields)
        opened, *_ = [event async for event in magi.client.events(case_id)]
        return opened.request["deadline_s"]

    assert await deadline_s(deadline_s=180) == 180
    assert 600 < await deadline_s() < await deadline_s(context="x" * 20_000)
