import asyncio
import json

import pytest

from magi_gateway.streaming import log_reader
from magi_shared.bus import streams, subjects
from testbed.deployment import deployed
from tests.waiting import eventually

CASES = "/api/v1/cases"
TASK = {"question": "Tidy up", "mode": "task", "agent": "worker"}


@pytest.fixture(scope="module")
async def with_keys():
    async with deployed("gatekeeper", "persona", "judge", "gateway", max_queue=3) as magi:
        yield magi


async def admitted(magi, **fields):
    """Through the moment in which a case that has moved on still counts as queued."""

    async def accepted():
        answer = await magi.http.post(CASES, json={"question": "Ship it?", **fields})
        return answer.is_success and answer.json()["case_id"]

    return await eventually(accepted, 5)


async def test_a_paused_agent_s_backlog_puts_off_its_own_work_and_no_other(magi):
    await magi.bus.pauses.switch("worker", True, "test")

    async def refused():
        answer = await magi.http.post(CASES, json=TASK)
        return "WORKER" in answer.text and answer.status_code == 503 and answer

    assert (await eventually(refused, 5)).headers["Retry-After"] == "1"
    assert (await magi.client.wait(await admitted(magi))).approved

    for name, request in {"first": TASK, "second": {"question": "Then?", "mode": "chat"}}.items():
        sent = request | {"case_id": name, "conversation_id": "talk"}
        await magi.bus.js.publish(subjects.ASK, json.dumps(sent).encode())
    await magi.bus.js.publish(subjects.ASK, b"Ship it?", headers={"correlation_id": "gate"})
    assert (await magi.bus.cases.until_closed("gate")).approved
    assert not await magi.bus.cases.latest_state("first")

    await magi.bus.pauses.switch("worker", False, "test")
    assert (await magi.bus.cases.until_closed("second")).status == "completed"
    first, second = [await magi.bus.cases.closed_at(name) for name in ("first", "second")]
    assert first < second
    assert (await magi.client.wait("first")).status == "completed"


async def test_a_full_store_spends_no_id_of_a_published_request(deploy):
    bus = (await deploy("gatekeeper", max_store_bytes=3000)).bus
    ballast = await bus.work.add(subjects.work("ballast", "part"), bytes(3000))
    await bus.js.publish(subjects.ASK, b'{"question": "Ship it?", "case_id": "patient"}')

    async def handled():
        queue = await bus.js.consumer_info(streams.ASK, "gatekeeper-asks")
        return queue.num_redelivered or await bus.cases.latest_state("patient")

    await eventually(handled)
    assert not await bus.cases.latest_state("patient")
    await bus.work.delete(ballast, erase=False)
    assert (await eventually(lambda: bus.cases.last_claim("patient"))).request


@pytest.mark.slow
async def test_turns_behind_a_waiting_case_read_nothing_and_refuse_no_gate(magi):
    waits = await admitted(magi, question="Ship it? [CASPER:reject]", on_split="human")
    await magi.bus.cases.until_closed(waits, or_waiting=True)
    turns = [await admitted(magi, mode="chat", conversation_id=waits) for _ in range(3)]
    assert (await magi.client.wait(await admitted(magi))).approved
    reads = []

    async def hear(message):
        if any(turn.encode() in message.data for turn in turns):
            reads.append(message.data)

    await asyncio.sleep(0.3)
    spy = await magi.bus.nats.subscribe("$JS.API.STREAM.MSG.GET.CASES", cb=hear)
    await asyncio.sleep(0.5)
    await spy.unsubscribe()
    assert len(reads) < 3

    await magi.stop("gatekeeper")
    await magi.start("gatekeeper")
    await magi.bus.cases.cancel(waits)
    async with asyncio.timeout(10):
        assert (await magi.client.wait(turns[-1])).status == "completed"
    closes = [await magi.bus.cases.closed_at(turn) for turn in turns]
    assert closes == sorted(closes)


async def test_a_reader_that_falls_behind_keeps_little_and_loses_nothing(magi, monkeypatch):
    monkeypatch.setattr(log_reader, "_MOST_UNREAD_BYTES", 2000, raising=False)
    reader, got = log_reader.LogReader(magi.bus), []
    await reader.start()
    start, case_id = reader.cursor, await admitted(magi)
    reader.listen(case_id, got.append)
    await magi.client.wait(case_id)
    assert sum(len(entry.data) for entry in reader._live._queue) <= 2000

    following = asyncio.create_task(reader.follow())
    await eventually(lambda: got and got[-1].closes)
    following.cancel()
    stored = magi.bus.log.read(subjects.case(case_id), start, got[-1].seq)
    assert [delivery.seq for delivery in got] == [entry.seq async for entry in stored]


async def test_deleting_a_case_keeps_a_file_that_was_just_uploaded_again(magi):
    files = magi.bus.attachments

    def upload():
        return files.put("local", "plan.txt", "text/plain", b"The plan")

    async def decided():
        case_id = await admitted(magi, attachments=[file.id])
        assert (await magi.client.wait(case_id)).approved
        return case_id

    file = await upload()
    old = await decided()
    await upload()
    await magi.bus.cases.delete(old, by="test")
    assert await files.find(file.id)
    new = await decided()

    await upload()
    last = await decided()
    for case_id in (last, new):
        await magi.bus.cases.delete(case_id, by="test")
    assert not await files.find(file.id)


async def test_a_file_that_is_uploaded_while_it_is_being_erased_stays_whole(magi, monkeypatch):
    files, work = magi.bus.attachments, magi.bus.work
    file = await files.put("local", "race.txt", "text/plain", b"The plan")
    erase = work.erase

    async def overtaken(subject, **how_far):
        monkeypatch.undo()
        await files.put("local", "race.txt", "text/plain", b"The plan")
        await erase(subject, **how_far)

    monkeypatch.setattr(work, "erase", overtaken)
    await files.drop_if_unused(file.id)
    assert await files.read(await files.find(file.id)) == b"The plan"
