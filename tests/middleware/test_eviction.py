import re

from testbed.scripted_model import Reply
from tests.middleware.desk import by_goal, call, read, steps


def reading_back(seen):
    """Produce one long line, and read it to its end."""
    if not seen.step:
        return Reply(calls=[call("produce", chars=80_001, line=100_000)])
    if seen.step == 1:
        return Reply(
            calls=[read(re.search(r"/large_tool_results/\S+", seen.results[0].content)[0])]
        )
    if more := re.search(r"column=(\d+)", seen.results[0].content):
        path = re.search(r"/large_tool_results/[\w/]+\.txt", str(seen.body))[0]
        return Reply(calls=[read(path, column=int(more[1]))])
    return Reply(seen.results[0].content[-3:])


async def test_a_large_result_leaves_a_preview_and_can_be_read_back_whole(desk):
    done = await desk.run(reading_back)
    assert done.result.response == "END"
    assert len(desk.model.calls[1].results[0].content) < 2300
    [file] = await desk.files(done.id)
    assert (await desk.get(done.id, file["path"])).text == "x" * 79_998 + "END"


async def test_a_result_at_the_limit_stays(desk):
    done = await desk.run(steps(call("produce", chars=80_000)))
    assert len(desk.model.calls[1].results[0].content) == 80_000
    assert not await desk.files(done.id)


async def test_a_confined_subagent_can_read_its_own_large_results(desk):
    script = by_goal(Work=steps(call("task", description="Part", files=[])), Part=reading_back)
    assert (await desk.run(script)).outputs[0] == "END"
