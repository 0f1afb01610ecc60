import asyncio
from datetime import timedelta

import pytest

from magi import Client
from magi_shared.bus import subjects
from magi_shared.contract.base import now
from magi_shared.domain.reservations import Paid, Reservation, Reservations
from testbed.scripted_model import Reply, default, vote
from tests.gateway.test_access import CASES, ask, holding, new_key
from tests.waiting import eventually

SPLIT = {"question": "Ship it? [CASPER:reject]", "on_split": "human"}


async def submit(magi, key, gateway="gateway", **fields):
    request = {"question": "Ship it?", **fields}
    url = magi.urls[gateway] + CASES
    return await magi.http.post(url, json=request, headers=holding(key["key"]))


async def price(magi, **fields):
    return (await ask(magi, await new_key(magi, "free"), **fields)).json()["usage"]["cost_usd"]


async def until_spent(magi, key, **fields):
    """Bursts at two gateways, from clients that come back when they are told to."""
    while True:
        gateways = ["gateway", "gateway-2"] * 4
        answers = await asyncio.gather(*(submit(magi, key, at, **fields) for at in gateways))
        for answer in (answer for answer in answers if answer.is_success):
            await magi.bus.cases.until_closed(answer.json()["case_id"], or_waiting=True)
        if all(a.status_code == 429 and "Retry-After" not in a.headers for a in answers):
            return


@pytest.mark.parametrize("fields", [{}, SPLIT], ids=["ruled", "left to a person"])
async def test_the_day_ends_within_one_case_of_the_cap(magi, fields):
    each = await price(magi, **fields)
    magi.model.calls.clear()
    key = await new_key(magi, "ci", daily_usd=4.5 * each)
    async with asyncio.timeout(20):
        await until_spent(magi, key, **fields)
    assert len(magi.model.calls) == 5 * 3
    assert await magi.bus.spending.today(key["id"]) == pytest.approx(5 * each, abs=1e-5)


async def test_while_the_rest_is_reserved_a_new_case_is_put_off_and_a_repeat_is_not(magi):
    key, gate = await new_key(magi, "ci", daily_usd=0.1), asyncio.Event()
    magi.model.script = lambda _: vote(gate=gate)
    assert (await submit(magi, key, case_id="running")).is_success
    refused = await submit(magi, key, "gateway-2", case_id="next")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert (await submit(magi, key, "gateway-2", case_id="running")).is_success
    gate.set()
    await magi.bus.cases.until_closed("running")
    assert (await ask(magi, key, case_id="next")).json()["final"]


@pytest.mark.slow
async def test_clients_that_ask_at_once_wait_for_their_turn_under_the_cap(magi):
    key = await new_key(magi, "ci", daily_usd=0.1)
    async with Client(magi.url, api_key=key["key"]) as client:
        results = await asyncio.gather(*(client.ask("Ship it?") for _ in range(4)))
    assert [result.approved for result in results] == [True] * 4


async def test_calls_that_a_cancellation_cuts_short_count(magi):
    key = await new_key(magi, "ci", daily_usd=0.001)
    magi.model.script = lambda _: vote(gate=asyncio.Event())
    case_id = (await submit(magi, key)).json()["case_id"]
    await eventually(lambda: len(magi.model.calls) == 3)
    await magi.http.post(f"{CASES}/{case_id}/cancel", headers=holding(key["key"]))

    async def is_spent():
        return await magi.bus.spending.today(key["id"]) > 0.001

    await eventually(is_spent, 5)
    assert "has spent" in (await submit(magi, key)).text


async def test_a_task_stops_when_the_cap_is_spent(magi):
    key = await new_key(magi, "ci", daily_usd=0.02)
    magi.model.script = lambda seen: Reply(
        calls=[("write_file", {"path": f"{seen.step}.md", "content": "A note"})]
    )
    result = (await ask(magi, key, mode="task", max_steps=20)).json()
    assert (result["error"]["code"], "$0.02" in result["error"]["message"]) == (
        "budget_exceeded",
        True,
    )
    step = result["usage"]["cost_usd"] / len(magi.model.calls)
    assert 0.02 <= await magi.bus.spending.today(key["id"]) < 0.02 + 2 * step


async def test_linked_cases_count_and_are_refused_once_the_cap_is_spent(magi):
    def script(seen):
        if seen.schema:
            return vote(analysis="Dear words. " * 300)
        asks = [("consult_council", {"question": f"Step {seen.step}?"})]
        return Reply(calls=asks) if seen.step < 4 else Reply("Done")

    key = await new_key(magi, "ci", daily_usd=0.02)
    magi.model.script = script
    result = (await ask(magi, key, mode="task", agent="pm")).json()
    assert result["error"]["code"] == "budget_exceeded"
    assert sum(bool(seen.schema) for seen in magi.model.calls) == 3
    assert await magi.bus.spending.today(key["id"]) > result["usage"]["cost_usd"] + 0.02


async def test_a_reservation_with_no_case_lapses_in_time_whatever_its_gateway_s_clock(
    magi, monkeypatch
):
    key = await new_key(magi, "ci", daily_usd=0.1)
    lost = Reservation(kind="", size=1, usd=1, ts=now() - timedelta(hours=1))
    await magi.bus.spending.put_reservations(key["id"], Reservations(held={"lost": lost}), 0)

    assert (await submit(magi, key)).status_code == 429
    monkeypatch.setattr("magi_shared.admission.daily_caps._STORED_WITHIN_S", 0)
    assert (await ask(magi, key)).json()["final"]


async def test_a_key_with_no_cap_reserves_nothing_and_is_charged_once(magi):
    key, heard = await new_key(magi, "ci"), []

    async def hear(message):
        if key["id"].encode() in message.subject.encode() + message.data:
            heard.append(message.subject)

    spied = ("$JS.API.STREAM.MSG.GET.SPEND", "$JS.API.STREAM.MSG.GET.RESERVED", subjects.SPEND)
    spies = [await magi.bus.nats.subscribe(subject, cb=hear) for subject in spied]
    await magi.bus.nats.flush()
    magi.model.script = default
    await ask(magi, key)
    await eventually(lambda: heard)
    for spy in spies:
        await spy.unsubscribe()
    assert heard == [subjects.spend(key["id"], now().date().isoformat())]


def test_the_estimate_is_the_dearest_of_recent_cases_like_it_scaled_up_for_a_larger_one():
    recent = [("vote", 100, 0.5), ("vote", 200, 0.6), ("task", 100, 9)]
    book = Reservations(recent=tuple(Paid(kind=k, size=s, usd=usd) for k, s, usd in recent))
    assert [book.estimate("vote", size) for size in (50, 400)] == [0.6, 2]
    assert book.estimate("chat", 50) is None
