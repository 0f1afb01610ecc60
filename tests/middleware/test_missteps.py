import json
from dataclasses import replace

import pytest

from magi_persona.files.text import replaced
from testbed.scripted_model import Reply, vote
from tests.middleware.desk import call, steps, write

WRITTEN = Reply('<tool_call>{"name": "write_file", "arguments": {"path": "/a"}}</tool_call>')


@pytest.mark.parametrize(
    "misstep", [WRITTEN, Reply(""), Reply(reasoning="Hm."), Reply("<think>Hm.</think>\n")]
)
async def test_what_is_no_answer_is_sent_back_and_the_task_goes_on(desk, misstep):
    done = await desk.run(steps(misstep, write("/a", "text"), misstep, misstep))
    assert (done.result.status, done.result.response) == ("completed", "Done")
    assert "nothing ran" in desk.model.calls[1].prompt
    assert [file["path"] for file in await desk.files(done.id)] == ["/a"]


async def test_a_model_that_only_writes_its_calls_fails_the_task(desk):
    result = (await desk.run(lambda _: WRITTEN)).result
    assert (result.status, result.error.code) == ("failed", "invalid_output")
    assert '"tool_calls": "constrained"' in result.error.message
    assert len(desk.model.calls) == 3


async def test_on_llama_cpp_a_botched_call_is_followed_by_constrained_steps(deploy):
    def script(seen):
        if not seen.schema:
            return replace(WRITTEN, headers={"Server": "llama.cpp"})
        tool, given = write("/a", "text")
        step = {"done": False, "tool": tool, "arguments": given}
        if "Saved /a" in seen.prompt:
            step = {"done": True, "answer": "Done"}
        return Reply(json.dumps(step), headers={"Server": "llama.cpp"})

    magi = await deploy("gatekeeper", "persona", "judge", "gateway", model="openai:granite")
    magi.model.script = script
    result = await magi.client.ask("Work", mode="task")
    assert (result.response, len(magi.model.calls)) == ("Done", 3)
    assert (await magi.http.get(f"/api/v1/cases/{result.case_id}/files/a")).text == "text"


async def test_a_list_sent_as_a_string_is_decoded(desk):
    plan = json.dumps([{"content": "Part 1", "status": "completed"}])
    done = await desk.run(steps(call("write_todos", todos=plan)))
    assert done.data("todos")[0][0]["content"] == "Part 1"


async def test_a_check_of_criteria_is_read_in_a_fence_after_a_repair(desk):
    def script(seen):
        if not seen.schema:
            return Reply("Done")
        met = [{"criterion": "It is done", "evidence": "So.", "met": True}] * seen.step
        check = {"criteria": met, "percentage": 100, "next_steps": [], "blockers": []}
        return Reply(f"<think>Hm.</think>```json\n{json.dumps(check)}\n```")

    done = await desk.run(script, success_criteria=["It is done"])
    assert done.result.status == "completed"
    assert "'criteria' has 0 entries, and needs 1" in desk.model.calls[-1].prompt


async def test_a_ballot_that_quotes_a_call_is_a_vote(desk):
    desk.model.script = lambda _: vote(analysis=WRITTEN.text)
    assert (await desk.client.ask("Merge?")).final.vote_count.approve == 3


@pytest.mark.parametrize(
    ("text", "old", "new", "edited"),
    [
        ("a\r\nb\nc\r\nd\n", "a\nb\nc", "a\nB\nc", "a\r\nB\nc\r\nd\n"),
        ("a\nb\r\nc\n", "b", "b\nb2", "a\nb\r\nb2\r\nc\n"),
        ("a\r\nb\r\n", "a\r\nb\n", "x\ny\nz\n", "x\r\ny\r\nz\r\n"),
        ("a\r\nb", "b", "b\nc", "a\r\nb\r\nc"),
        ("a\rb\r", "a\nb", "c", "c\r"),
        ("a\nb\n", "a\r\nb", "c", "c\n"),
    ],
)
def test_an_edit_applies_whatever_ends_the_lines_and_leaves_the_others(text, old, new, edited):
    assert replaced(text, old, new, everywhere=False) == edited
