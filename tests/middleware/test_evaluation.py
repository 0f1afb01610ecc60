import json

from testbed.scripted_model import Reply
from tests.middleware.desk import by_goal, call, steps, write

CRITERIA = ["It has a title", "It is signed"]


def finding(*met, percentage=100):
    criteria = [{"criterion": "?", "met": each, "evidence": "As seen"} for each in met]
    found = {"criteria": criteria, "percentage": percentage}
    return Reply(json.dumps(found | {"next_steps": ["Sign it"], "blockers": ["No pen"]}))


def checked(work, *findings):
    left = iter(findings)
    return lambda seen: next(left) if seen.schema else work(seen)


async def test_the_work_is_checked_every_five_steps_and_at_the_end(desk):
    work = steps(*(write(f"/{n}.md", f"Chapter {n}") for n in range(7)))
    script = checked(work, finding(True, False, percentage=40), finding(True, True, percentage=90))
    done = await desk.run(script, success_criteria=CRITERIA)
    assert (done.result.status, done.result.response) == ("completed", "Done")
    calls = desk.model.calls
    assert [n for n, seen in enumerate(calls) if seen.schema] == [5, 9]
    for words in ("40% is done", "Not met: It is signed", "Next: Sign it", "Blocker: No pen"):
        assert words in calls[6].prompt
    assert "/6.md:\nChapter 6" in calls[9].prompt
    first, last = done.data("evaluation")
    assert first["criteria"][1] == {
        "criterion": "It is signed",
        "met": False,
        "evidence": "As seen",
    }
    assert (first["percentage"], last["percentage"]) == (40, 100)
    assert done.result.usage.input_tokens == sum(seen.input_tokens for seen in calls)


async def test_an_answer_that_falls_short_is_sent_back(desk):
    work = steps(Reply("Draft"), Reply("Signed"))
    script = checked(work, finding(True, False), finding(True, True))
    done = await desk.run(script, success_criteria=CRITERIA)
    assert done.result.response == "Signed"
    assert [each["percentage"] for each in done.data("evaluation")] == [99, 100]


async def test_a_task_whose_criteria_stay_unmet_fails_with_its_answer_kept(desk):
    work = steps(Reply("One"), Reply("Two"), Reply("Three"))
    done = await desk.run(checked(work, *[finding(True, False)] * 3), success_criteria=CRITERIA)
    result = done.result
    assert (result.status, result.error.code, result.response) == (
        "failed",
        "criteria_unmet",
        "Three",
    )
    assert "Not met: It is signed" in result.error.message


async def test_a_check_that_fails_passes_nothing(desk):
    work = steps(*(write(f"/{n}", "x") for n in range(5)))
    script = checked(work, Reply(status=400), Reply("Fine!"), finding(True))
    done = await desk.run(script, success_criteria=CRITERIA)
    assert "could not be checked" in done.data("note")[0]
    assert (done.result.error.code, done.result.response) == ("invalid_output", "Done")


async def test_a_subagent_is_not_held_to_the_criteria(desk):
    work = by_goal(Work=steps(call("task", description="Part")), Part=steps())
    done = await desk.run(checked(work, finding(True, True)), success_criteria=CRITERIA)
    assert (done.result.status, len(done.of("evaluation"))) == ("completed", 1)
