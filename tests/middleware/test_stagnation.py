import pytest

from testbed.scripted_model import Reply
from tests.middleware.desk import call, read, steps, todos, write

FRESH = [call("produce", chars=10 + n) for n in range(30)]
LOOK = call("list_files")


@pytest.mark.parametrize(
    ("turns", "reason"),
    [
        ([LOOK] * 3, "2 steps in a row brought nothing new"),
        ([todos("in_progress"), FRESH[:4], FRESH[4:9]], "10 tool calls have completed no todo"),
        ([[read("/no"), fresh] for fresh in FRESH[:3]], "the same error came 3 times"),
        ([write("/a", "1"), write("/a", "2")] * 3, "the same calls are going round in a cycle"),
    ],
)
async def test_each_sign_brings_a_nudge_just_when_it_is_due(desk, turns, reason):
    done = await desk.run(steps(*turns))
    assert done.data("nudge") == [{"reason": reason, "count": 1, "replan": False}]
    assert [reason in seen.prompt for seen in desk.model.calls] == [False] * len(turns) + [True]


async def test_three_nudges_bring_a_new_plan_and_then_an_honest_failure(desk):
    done = await desk.run(lambda seen: Reply("Still looking", calls=[write("/a", "same")]))
    assert [nudge["replan"] for nudge in done.data("nudge")] == [False, False, False, True]
    assert "make a new plan" in desk.model.calls[-1].prompt
    result = done.result
    assert (result.status, result.error.code) == ("failed", "stagnated")
    assert result.response == "Still looking"

    again = await desk.run(lambda seen: Reply(calls=[LOOK]), snapshot=done.id, max_steps=4)
    assert again.data("nudge")[0]["count"] == 1


async def test_work_that_gets_on_is_left_alone(desk):
    plan = [todos(*["completed"] * n, *["pending"] * (2 - n)) for n in range(3)]
    done = await desk.run(steps(plan[0], FRESH[:7], plan[1], FRESH[7:15], plan[2], FRESH[15:]))
    assert not done.of("nudge")


async def test_a_completed_todo_clears_the_nudges_but_not_when_ticked_off_again(desk):
    stuck = [read("/no")] * 2
    tick, untick = todos("completed", "pending"), todos("pending", "pending")
    done = await desk.run(steps(*stuck, tick, *stuck, untick, [tick, FRESH[0]], *stuck))
    assert [nudge["count"] for nudge in done.data("nudge")] == [1, 1, 2]
