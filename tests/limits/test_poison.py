import asyncio
from dataclasses import replace

import pytest

from magi_judge import policy_reading, vote_counter
from magi_shared import telemetry
from magi_shared.bus import streams, subjects
from magi_shared.contract.items import Note, Removed
from magi_shared.service import worker
from magi_shared.stores.cases import Cases
from testbed.deployment import deployed
from testbed.scripted_model import default, vote
from tests.gateway.test_access import ADMIN, CASES, ask, holding, new_key
from tests.waiting import eventually


@pytest.fixture(scope="module")
async def with_keys():
    async with deployed(bootstrap_key=ADMIN) as magi:
        yield magi


@pytest.fixture
async def key(magi):
    return await new_key(magi, "ci")


def poisoned(queue):
    return telemetry.JOBS.labels(queue, "poison")._value.get()


async def failure(magi, key, **fields):
    async with asyncio.timeout(10):
        result = (await ask(magi, key, **fields)).json()
    assert (result["status"], result["final"]) == ("failed", None)
    return result["error"]


@pytest.fixture
async def break_stream(magi):
    """It no longer takes writes or, if `wholly`, is gone. Gives the way to mend it."""
    js, configs = magi.bus.js, []

    async def mend():
        while configs:
            config, wholly = configs.pop()
            await (js.add_stream if wholly else js.update_stream)(config)

    async def broken(name, *, wholly=False):
        configs.append((config := (await js.stream_info(name)).config, wholly))
        if wholly:
            await js.delete_stream(name)
        else:
            await js.update_stream(replace(config, subjects=[f"magi.elsewhere.{name}"]))
        return mend

    yield broken
    await mend()


async def test_what_is_too_large_for_nats_is_refused_or_fails_its_case(magi, key):
    js, before = magi.bus.js, poisoned("judge-answers")
    config = (await js.stream_info(streams.CASES)).config
    await js.update_stream(replace(config, max_msg_size=10_000))
    try:
        assert (await ask(magi, key, question="Ship? " * 2000)).status_code == 413
        for words in (500, 5000):  # Too many for the ruling, and then for one seat's vote.
            magi.model.script = lambda _, words=words: vote(analysis="word " * words)
            error = await failure(magi, key)
            assert (error["code"], "too large for NATS" in error["message"]) == ("too_large", True)
    finally:
        await js.update_stream(config)
    assert poisoned("judge-answers") > before


async def test_a_message_that_only_its_headers_take_past_the_limit_is_not_sent(magi):
    nats = magi.bus.nats
    with pytest.raises(Exception, match="maximum payload"):
        await magi.bus.work.append(subjects.work("edge", "x"), b"x" * nats.max_payload)
    assert nats.is_connected


@pytest.mark.parametrize(
    "subject",
    [
        "magi.record.{}.claim",
        "magi.record.{}.outcome",
        "magi.case.{}.handoff.CASPER.turns.CASPER-3.1.2",
        "magi.pending.{}.token",
    ],
)
async def test_an_unparsable_message_fails_its_case_and_stops_no_reader(magi, key, subject):
    magi.model.script = lambda _: vote(gate=asyncio.Event())
    case_id, mine = f"garbled-{len(subject)}", holding(key["key"])
    asking = asyncio.create_task(failure(magi, key, case_id=case_id))
    await eventually(lambda: len(magi.model.calls) == 3)
    await magi.bus.js.publish(subject.format(case_id), b"\xff not JSON")
    error = await asking
    assert (error["code"], "cannot be read" in error["message"]) == ("internal_error", True)

    magi.model.script = default
    assert (await ask(magi, key)).json()["final"]
    listed = (await magi.http.get(CASES, headers=mine)).json()["cases"]
    assert {case["case_id"]: case["status"] for case in listed}[case_id] == "failed"
    assert (await magi.http.delete(f"{CASES}/{case_id}", headers=mine)).is_success


async def test_an_outage_just_after_garbage_is_deleted_does_not_save_its_case(
    magi, key, monkeypatch
):
    end_early, faults = Cases.end_early, [TimeoutError()]

    async def interrupted(*arguments):
        if faults:
            raise faults.pop()
        return await end_early(*arguments)

    monkeypatch.setattr(Cases, "end_early", interrupted)
    magi.model.script = lambda _: vote(gate=asyncio.Event())
    asking = asyncio.create_task(failure(magi, key, case_id="interrupted"))
    await eventually(lambda: len(magi.model.calls) == 3)
    await magi.bus.js.publish(subjects.state("interrupted", "claim"), b"\xff not JSON")
    assert ("cannot be read" in (await asking)["message"], faults) == (True, [])


async def test_a_handler_that_always_raises_fails_its_case_and_one_that_recovers_does_not(
    magi, key, monkeypatch
):
    conclude, faults = vote_counter.conclude, [1]

    def faulty(claim, answers):
        if "always" in claim.case_id or (faults and faults.pop()):
            raise ZeroDivisionError("The secret plan")
        return conclude(claim, answers)

    monkeypatch.setattr(vote_counter, "conclude", faulty)
    monkeypatch.setattr(worker, "_AFTER_A_FAULT_S", 0.01)
    assert (await ask(magi, key)).json()["final"]
    message = (await failure(magi, key, case_id="always"))["message"]
    assert ("ZeroDivisionError" in message, "secret" in message) == (True, False)


@pytest.mark.parametrize(
    "item",
    [
        Note.model_construct(id="X-1", kind="invoice"),
        Removed.model_construct(id="X-1", was="invoice", owner="local"),
    ],
    ids=["made", "removed"],
)
async def test_an_item_of_a_later_release_waits_for_a_gatekeeper_of_that_release(
    deploy, monkeypatch, item
):
    monkeypatch.setattr(worker, "_AFTER_A_FAULT_S", 0.001)
    bus, before = (await deploy("gatekeeper")).bus, poisoned("routing-items")
    subject = subjects.item("X-1", "invoice", "due")
    await bus.log.add(subject, item.model_dump_json(warnings=False).encode())

    async def tried_often_or_given_up():
        queue = await bus.js.consumer_info(streams.CASES, "routing-items")
        return queue.delivered.consumer_seq > 7 or poisoned("routing-items") > before

    await eventually(tried_often_or_given_up)
    assert poisoned("routing-items") == before
    assert await bus.log.last(subject)


@pytest.mark.slow
async def test_cases_close_while_spend_cannot_be_counted_and_it_is_counted_later(
    magi, key, break_stream
):
    capped = await new_key(magi, "ci", daily_usd=5)
    mend = await break_stream(streams.SPEND)
    async with asyncio.timeout(10):
        results = await asyncio.gather(ask(magi, key), ask(magi, capped))
    await mend()
    for each, result in zip((key, capped), results, strict=True):
        usd = pytest.approx(result.json()["usage"]["cost_usd"], abs=1e-5)

        async def is_counted(each=each, usd=usd):
            return await magi.bus.spending.today(each["id"]) == usd

        await eventually(is_counted)


async def test_a_cap_that_cannot_be_checked_admits_nothing(magi, key, break_stream):
    capped = await new_key(magi, "ci", daily_usd=5)
    await break_stream(streams.SPEND, wholly=True)
    assert (await ask(magi, capped)).status_code == 503
    assert (await ask(magi, key)).json()["final"]


async def test_a_policy_that_cannot_be_read_fails_the_case_and_approves_nothing(
    magi, key, break_stream, monkeypatch
):
    monkeypatch.setattr(policy_reading, "_PATIENCE_S", 0.2)
    gate = asyncio.Event()
    magi.model.script = lambda _: vote(gate=gate)
    asking = asyncio.create_task(failure(magi, key))
    await eventually(lambda: len(magi.model.calls) == 3)
    await break_stream(streams.TRUST, wholly=True)
    gate.set()
    assert "policy of default cannot be read" in (await asking)["message"]


@pytest.mark.slow
async def test_a_person_s_ruling_closes_without_trust_and_becomes_a_label_later(
    magi, key, break_stream
):
    waiting = await ask(magi, key, question="Ship it? [CASPER:reject]", on_split="human")
    case_id = waiting.json()["case_id"]
    mend = await break_stream(streams.TRUST, wholly=True)
    seq, claim = await magi.bus.cases.open_claim(case_id)
    await magi.bus.cases.rule(seq, claim, claim.proposed.model_copy(update={"by": "ann"}))
    async with asyncio.timeout(10):
        assert (await magi.bus.cases.until_closed(case_id)).approved
    await mend()
    await eventually(lambda: magi.bus.labels.get(case_id))
