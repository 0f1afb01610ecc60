from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from magi_persona.middleware.summaries import parted, threshold
from magi_shared.models.vocabulary import Call, Message, ToolCall, ToolResult
from testbed.scripted_model import Reply
from tests.middleware.desk import call, todos


def is_summary(seen):
    return "Summarise the work so far" in seen.prompt


def long_work(length, summary=lambda seen: Reply("THE GIST"), chars=2500):
    turns = count()

    def script(seen):
        if is_summary(seen):
            return summary(seen)
        if (n := next(turns)) == length:
            return Reply("Done")
        work = call("produce", chars=chars, word=str(n)) if n else todos("completed", "pending")
        return Reply(reasoning=f"Thought {n}", calls=[work])

    return script


async def test_the_goal_the_todos_and_the_last_six_messages_survive_each_summary(desk):
    case_id = await desk.start(long_work(18), "Count the stars", agent="brief", paused=True)
    await desk.steer(case_id, "message", content="Skip the dim ones")
    await desk.steer(case_id, "resume")
    done = await desk.finish(case_id)
    assert done.result.response == "Done"
    calls = desk.model.calls
    places = [n for n, seen in enumerate(calls) if is_summary(seen)]
    assert len(places) == len(done.of("summary")) >= 2
    for n in places:
        before, summary, after = calls[n - 1 : n + 2]
        assert "error messages exactly" in summary.prompt
        assert summary.cache_read == calls[n - 3].cache_read + calls[n - 3].cache_write > 3000
        opening, *kept = after.messages
        for words in ("Count the stars", "Skip the dim ones", "THE GIST", "2. [pending] Part 2"):
            assert opening[1].count(words) == 1
        assert len(kept) == 6
        assert kept[:4] == before.messages[-4:]
    assert max(seen.input_tokens for seen in calls) <= 6000
    assert "THE GIST" not in "".join(event.content for event in done.of("thinking"))


async def test_a_model_that_calls_a_tool_instead_is_asked_again_with_none(desk):
    def summary(seen):
        return Reply("Let me see", calls=[call("pay", amount=1)]) if seen.tools else Reply("PLAIN")

    done = await desk.run(long_work(11, summary), agent="brief")
    assert "PLAIN" in desk.model.calls[-1].messages[0][1]
    assert not done.of("approval_request")


async def test_results_that_alone_overflow_the_window_are_cut(desk):
    done = await desk.run(long_work(5, chars=40_000), agent="brief")
    assert done.result.response == "Done"
    assert max(seen.input_tokens for seen in desk.model.calls) <= 6000
    assert "[truncated" in desk.model.calls[-1].results[0].content


@pytest.mark.parametrize(
    ("window", "limit"),
    [(None, 170_000), (10**6, 170_000), (200_000, 170_000), (128_000, 108_800), (8000, 4000)],
)
def test_a_smaller_window_brings_the_summary_forward(window, limit):
    assert threshold(170_000, window, Call("", (), max_tokens=16_000)) == limit


@given(st.lists(st.sampled_from(["call", "words", "answer"])), st.integers(1, 8))
def test_no_call_is_parted_from_its_result(turns, keep):
    kinds = {
        "call": [
            Message("assistant", "", calls=(ToolCall("1", "t", {}),)),
            Message("user", "", results=(ToolResult("1", "r"),)),
        ],
        "words": [Message("user", "hm")],
        "answer": [Message("assistant", "so"), Message("user", "more")],
    }
    messages = [Message("user", "goal"), *(m for turn in turns for m in kinds[turn])]
    older, kept = parted(messages, keep)
    assert older + kept == messages
    assert not kept[0].results
    assert len(kept) >= keep or all(message.role == "user" for message in older)
