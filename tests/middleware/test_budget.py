from testbed.scripted_model import Reply
from tests.middleware.desk import call, steps, write


def endless(seen):
    return Reply(f"At {seen.step}", calls=[write(f"/{seen.step}", "x" * 4000)])


async def test_the_step_limit_stops_a_task_with_its_work_kept(desk):
    done = await desk.run(endless, max_steps=3)
    result = done.result
    assert (result.status, result.error.code, result.response) == ("failed", "max_steps", "At 2")
    assert len(await desk.files(done.id)) == 3


async def test_the_budget_stops_it_at_the_first_step_past_it(desk):
    done = await desk.run(endless, budget_usd=0.04)
    totals = [cost["total_usd"] for cost in done.data("cost")]
    assert done.result.error.code == "budget_exceeded"
    assert totals[-2] < 0.04 <= totals[-1] == done.result.usage.cost_usd


async def test_tokens_bound_a_model_with_no_price(desk):
    done = await desk.run(endless, agent="unpriced", budget_usd=0.01)
    usage = done.result.usage
    assert "no known price" in done.result.error.message
    assert usage.cost_usd is None
    assert 5000 <= usage.input_tokens + usage.output_tokens < 12_000


async def test_the_deadline_stops_it_with_its_files_and_its_cost_kept(desk):
    done = await desk.run(steps(write("/a", "x"), call("hang", name="late")), deadline_s=2)
    assert done.result.error.code == "deadline_exceeded"
    assert done.result.usage.cost_usd
    assert (await desk.get(done.id, "a")).text == "x"
