import asyncio

import pytest

from magi_persona.runtime.checkpoint_store import CheckpointStore
from magi_persona.runtime.interruptions import Fenced
from magi_persona.runtime.thread import Thread
from magi_shared.contract.request import new_id
from magi_shared.models.vocabulary import Message, ToolResult
from testbed.scripted_model import Reply
from tests.middleware.desk import Desk, by_goal, call, read, steps, todos, write
from tests.waiting import eventually


async def test_a_paused_task_stands_still_subagents_and_all_until_it_is_resumed(desk):
    gate = asyncio.Event()
    part = steps(Reply("Slowly", calls=[write("/log", "once", append=True)], gate=gate))
    case_id = await desk.start(by_goal(Work=steps(call("task", description="Part")), Part=part))
    await eventually(lambda: len(desk.model.calls) == 2)
    await desk.steer(case_id, "pause")
    gate.set()
    assert (await desk.until(case_id, "waiting")).reason == "paused"
    assert ((await desk.client.result(case_id)).status, len(desk.model.calls)) == ("waiting", 2)
    await desk.steer(case_id, "resume")
    done = await desk.finish(case_id)
    assert (done.result.status, len(desk.model.calls)) == ("completed", 4)
    assert (await desk.get(case_id, "log")).text == "once"
    assert done.data("cost")[-1]["steps"] == 4


async def test_a_message_that_comes_during_the_last_step_is_heard_once(desk):
    gate = asyncio.Event()
    case_id = await desk.start(steps(Reply("In English", gate=gate), write("/a", "x")))
    await eventually(lambda: desk.model.calls)
    await desk.steer(case_id, "message", content="In French, please")
    gate.set()
    assert (await desk.finish(case_id)).result.response == "Done"
    assert str(desk.model.calls[-1].messages).count("In French, please") == 1


async def test_signed_thinking_survives_a_wait_unchanged(desk):
    script = steps(
        Reply(reasoning="First, look", redacted=True, calls=[call("produce", chars=9)]),
        Reply(reasoning="Now pay", calls=[call("pay", amount=1)]),
    )
    case_id = await desk.start(script, agent="brief")
    asked = await desk.until(case_id, "approval_request")
    await desk.until(case_id, "waiting")
    await desk.client.approve(asked.approval_id, True)
    assert (await desk.finish(case_id)).result.response == "Done"
    # The scripted model checks each signature against all that comes before it.
    blocks = [block for m in desk.model.calls[-1].body["messages"] for block in m["content"]]
    assert [b["thinking"] for b in blocks if b.get("signature")] == ["First, look", "Now pay"]
    assert sum(block["type"] == "redacted_thinking" for block in blocks) == 1


@pytest.mark.parametrize(("role", "signed"), [("the worker", 2), ("somebody else", 1)])
@pytest.mark.slow
async def test_a_service_that_stops_hands_its_task_on_with_no_step_repeated(
    deploy, tmp_path, role, signed
):
    """If the agent's file has changed meanwhile, the old signatures no longer hold."""
    magi = await deploy("gatekeeper", "persona", "judge", "gateway", drain_s=20)
    desk, gate = Desk(magi), asyncio.Event()
    first = Reply("Slowly", "First", [write("/a", "1", append=True)], gate=gate)
    case_id = await desk.start(steps(first, Reply(reasoning="Second", calls=[read("/a")])))
    await eventually(lambda: desk.model.calls)
    stopping = asyncio.create_task(magi.stop("persona"))
    asyncio.get_running_loop().call_later(0.05, gate.set)
    await stopping
    (tmp_path / "worker.yaml").write_text(f"role: {role}")
    await magi.start("persona", agents=tmp_path)
    done = await desk.finish(case_id)
    assert (done.outputs[1], len(done.of("agent_start"))) == ("1\t1", 2)
    assert [seen.step for seen in desk.model.calls] == [0, 1, 2]
    assert str(desk.model.calls[-1].body).count("'signature'") == signed
    assert not desk.model.objections


async def test_a_snapshot_has_the_messages_todos_and_files_of_its_step_and_outlives_its_source(
    desk,
):
    first = Reply(reasoning="Hm", calls=[write("/a", "1"), write("/b", "theirs")])
    second = [write("/a", "2", append=True), todos("completed", "pending")]
    source = await desk.run(steps(first, second, [write("/a", "3"), write("/later", "x")]))

    script = steps(None, None, [read("/a"), read("/a", version=1), read("/b")])
    case_id = await desk.start(script, "Go another way", snapshot=f"{source.id}@2", paused=True)
    await desk.put(case_id, "b", b"mine")
    await desk.steer(case_id, "resume")
    done = await desk.finish(case_id)
    assert done.outputs == ["1\t12", "1\t1", "1\tmine"]
    assert done.data("progress")[0]["percentage"] == 50
    assert (desk.model.calls[-2].step, desk.model.calls[-2].prompt) == (2, "Go another way")

    whole = await desk.run(steps(), snapshot=source.id)
    missing = await desk.run(steps(), snapshot=f"{source.id}@9")
    assert "There is no checkpoint" in missing.result.error.message
    (await desk.http.delete(f"/api/v1/cases/{source.id}")).raise_for_status()
    assert [file["path"] for file in await desk.files(case_id)] == ["/a", "/b"]
    assert (await desk.get(whole.id, "a")).text == "3"


async def test_a_snapshot_of_a_task_that_waits_does_not_run_its_call(desk):
    source = await desk.start(steps(call("pay", amount=1)), agent="brief")
    await desk.until(source, "waiting")
    done = await desk.run(steps(None), agent="brief", snapshot=source)
    await desk.client.cancel(source)
    assert "before this call had finished" in str(desk.model.calls[-1].body)
    assert not done.of("tool_use")


async def test_a_journal_gives_back_each_state_and_stores_each_result_once(desk):
    bus, case_id = desk.magi.bus, new_id()
    journal, thread = (
        CheckpointStore(bus, case_id, "SEAT", 1),
        Thread(messages=[Message("user", "Go")]),
    )

    async def check():
        await journal.save(thread)
        assert await CheckpointStore(bus, case_id, "SEAT", 1).load() == thread

    await check()
    before = await bus.work.size()
    for id in "abcde":
        thread.results[id] = ToolResult(id, "x" * 10_000)
        await check()
    assert await bus.work.size() - before < 55_000
    thread.results = {}
    thread.messages.append(Message("assistant", "é" * 400_000))
    thread.state["Plan"] = {"n": 1}
    await check()
    thread.messages = [Message("user", "Summary")]
    await check()

    rival = CheckpointStore(bus, case_id, "SEAT", 1)
    await rival.save(await rival.load())
    with pytest.raises(Fenced):
        await journal.save(thread)
