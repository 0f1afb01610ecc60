import asyncio

import pytest

from magi import MagiError
from magi_shared.bus import subjects
from testbed.scripted_model import vote
from tests.waiting import eventually


async def stored(magi, case_id, rest):
    return [entry async for entry in magi.bus.log.read(subjects.case(case_id, rest))]


async def test_a_seat_that_misses_the_deadline_abstains_and_keeps_its_seat(magi):
    magi.model.script = lambda seen: vote(fault="silence" if seen.persona == "CASPER" else None)
    result = await magi.client.ask("Ship it?", rule="unanimous", deadline_s=1.5)

    assert (result.status, result.final.verdict) == ("failed", "held")
    assert result.casper.error.code == result.error.code == "deadline_exceeded"
    assert result.casper.confidence is None
    await magi.model.idle.wait()


async def test_the_deadline_holds_with_no_persona_running(deploy):
    magi = await deploy("gatekeeper", "judge", "gateway")
    result = await magi.client.ask("Ship it?", deadline_s=0.1)

    assert (result.status, result.final.vote_count.abstain) == ("failed", 3)
    assert "No persona service runs MELCHIOR" in result.error.message


async def test_votes_cast_while_the_judge_was_down_are_counted(deploy):
    magi = await deploy("gatekeeper", "persona", "gateway")
    case_id = await magi.client.submit("Ship it?")

    async def all_in():
        result = await magi.client.result(case_id)
        return result.melchior and result.balthasar and result.casper and result

    assert (await eventually(all_in)).status == "running"
    await magi.start("judge")
    assert (await magi.client.wait(case_id)).approved


@pytest.mark.slow
async def test_replicas_and_cancellations_race_to_one_close(deploy):
    magi = await deploy()
    await magi.start("judge-2", "gatekeeper-2", "persona-2")

    async def race(number):
        case_id = await magi.client.submit("Ship it?")
        async for event in magi.client.events(case_id):
            if event.type == ("agent_start", "verdict", "agent_complete", "final")[number % 4]:
                break
        try:
            await magi.client.cancel(case_id)
        except MagiError as error:
            return case_id, error.code
        return case_id, "cancelled"

    for case_id, answer in await asyncio.gather(*map(race, range(24))):
        result = await magi.client.wait(case_id)
        assert result.status == {"conflict": "completed", "cancelled": "cancelled"}[answer]
        assert len(await stored(magi, case_id, "closed")) == 1
        assert len(await stored(magi, case_id, "final")) == (result.status == "completed")


async def test_cancelling_stops_the_model_calls(magi):
    magi.model.script = lambda _: vote(fault="silence")
    case_id = await magi.client.submit("Ship it?")
    await eventually(lambda: len(magi.model.calls) == 3)
    await magi.client.cancel(case_id)

    result = await magi.client.wait(case_id)
    assert (result.status, result.final, result.approved) == ("cancelled", None, False)
    await magi.model.idle.wait()


async def test_a_case_cancelled_before_it_opened_still_opens_and_closes(deploy):
    magi = await deploy("judge", "gateway")
    case_id = await magi.client.submit("Ship it?")
    await magi.client.cancel(case_id)
    assert [e.type async for e in magi.client.events(case_id)] == ["case_opened", "case_closed"]
