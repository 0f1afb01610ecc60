import asyncio
import sys

from testbed.scripted_model import Reply
from tests.middleware.desk import by_goal, call, read, steps, todos, write
from tests.waiting import eventually


def task(description, **more):
    return call("task", description=description, **more)


def endless(seen):
    return Reply(calls=[call("produce", chars=10 + seen.step)])


def of(desk, goal):
    return [seen for seen in desk.model.calls if seen.messages[0][1].startswith(goal)]


async def test_subagents_run_side_by_side_and_share_files_but_not_messages_or_todos(desk):
    all_started = asyncio.Event()

    def part(seen):
        name = seen.messages[0][1].split()[1]
        if seen.step:
            return Reply(f"Answer {name}")
        if len(of(desk, "Part")) == 3:
            all_started.set()
        calls = [read("/brief"), write(f"/{name}", name), todos("completed")]
        return Reply("Private musing", calls=calls, gate=all_started)

    parent = steps(
        [write("/brief", "Shared"), todos("pending", "pending")],
        [task(f"Part {name}") for name in "abc"],
        call("list_files"),
    )
    done = await desk.run(by_goal(Work=parent, Part=part), "Work in secret")
    assert [r.content for r in of(desk, "Work")[2].results] == ["Answer a", "Answer b", "Answer c"]
    assert done.outputs[-1].count("version 1") == 4
    assert "Private musing" not in str(of(desk, "Work")[-1].body) + str(done.of("thinking"))
    for seen in of(desk, "Part"):
        assert "secret" not in str(seen.body)
    assert of(desk, "Part")[-1].results[0].content == "1\tShared"
    assert [e.data["total_todos"] for e in done.of("progress") if not e.subagent_id] == [2]
    started = {data["subagent_id"]: data["task"][-1] for data in done.data("subagent_start")}
    assert started == {d["subagent_id"]: d["result"][-1] for d in done.data("subagent_end")}
    assert done.result.usage.input_tokens == sum(seen.input_tokens for seen in desk.model.calls)


async def test_they_go_two_deep_and_no_further(desk):
    script = by_goal(Work=steps(task("Child")), Child=steps(task("Leaf")), Leaf=steps(task("More")))
    done = await desk.run(script)
    assert "task" not in of(desk, "Leaf")[0].tools
    assert done.outputs == ["Done", "Done", "There is no tool 'task'"]


async def test_one_gets_only_the_tools_and_files_that_are_named(desk):
    parent = steps(
        [write("/docs/a", "open"), write("/docs-secret", "closed")],
        task("Part", tools=["read_file", "search_files", "write_file", "task"], files=["docs"]),
        task("Part", tools=["fly"]),
    )
    part = steps(
        [
            call("search_files", pattern="."),
            read("/docs-secret"),
            write("/elsewhere", "x"),
            task("Wider", files=["/"]),
            call("produce", chars=5),
        ]
    )
    done = await desk.run(by_goal(Work=parent, Part=part))
    found, *refused = of(desk, "Part")[-1].results
    assert found.content == "/docs/a:1: open"
    assert [result.is_error for result in refused] == [True] * 4
    assert "no tool fly" in done.outputs[-1]


async def test_one_that_runs_out_of_steps_or_time_is_reported_and_the_parent_goes_on(desk):
    done = await desk.run(by_goal(Work=steps(task("Part")), Part=endless), agent="filer")
    assert len(of(desk, "Part")) == 4
    assert "limit of 4 steps" in done.outputs[0]

    script = by_goal(Work=steps(task("Part")), Part=steps(call("hang", name="slow")))
    done = await desk.run(script, agent="hasty")
    assert "ran out of its 0.3 s" in done.data("subagent_end")[0]["result"]
    assert done.result.response == "Done"
    assert not sys.modules["task_tools"].hanging


async def test_together_they_cannot_pass_the_parents_limit(desk):
    script = by_goal(Work=steps([task(f"Part {n}") for n in range(5)]), Part=endless)
    done = await desk.run(script, max_steps=8)
    assert (done.result.error.code, len(desk.model.calls)) == ("max_steps", 8)


async def test_an_approval_inside_one_holds_it_and_repeats_no_step(desk):
    paid = sys.modules["task_tools"].paid
    paid.clear()
    script = by_goal(
        Work=steps([task("Child"), task("Free")]),
        Child=steps(task("Leaf")),
        Leaf=steps(call("pay", amount=7)),
        Free=steps(),
    )
    case_id = await desk.start(script, agent="filer")
    asked = await desk.until(case_id, "approval_request")
    await desk.until(case_id, "waiting")
    assert asked.subagent_id
    assert not paid
    await desk.client.approve(asked.approval_id, True)
    done = await desk.finish(case_id)
    assert paid == [7]
    assert len(desk.model.calls) == 7
    assert len(done.of("subagent_start")) == len(done.of("subagent_end")) == 3
    assert len(done.of("tool_use")) == len(done.of("tool_result")) == 4


async def test_they_stop_with_their_parent(desk):
    hanging = sys.modules["task_tools"].hanging
    script = by_goal(Work=steps(task("Part")), Part=steps(call("hang", name="child")))
    case_id = await desk.start(script)
    await eventually(lambda: hanging)
    await desk.client.cancel(case_id)
    await eventually(lambda: not hanging)
