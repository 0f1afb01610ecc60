"""The pure reducer, for sequences of events that are hard to get from a server on demand."""

import pytest

pytestmark = pytest.mark.xdist_group("console")

REDUCE = """async (events) => {
    const { newTurn, reduce } = await import("/static/js/model/turn.js");
    return events.reduce(reduce, newTurn({ mode: "judge" }, "")).seats;
}"""


def event(seq, kind, agent="MELCHIOR", seat="MELCHIOR-1", **fields):
    return {"seq": seq, "type": kind, "agent": agent, "seat": seat, **fields}


async def test_attempts_repeats_tools_and_unknown_events(console):
    melchior, *others = await console.page.evaluate(
        REDUCE,
        [
            event(1, "thinking", content="A false start"),
            event(2, "agent_start"),
            event(3, "thinking", content="Once."),
            event(3, "thinking", content="Once."),
            event(4, "tool_use", tool="search", tool_use_id="t1", input={}),
            event(5, "tool_stream", tool_use_id="t1", data="look"),
            event(6, "tool_result", tool_use_id="t1", output="found"),
            event(7, "thinking", content="Cut short"),
            event(8, "agent_start"),
            event(9, "tool_use", tool="search", tool_use_id="t1", input={}),
            event(10, "tool_result", tool_use_id="t1", output="lost", is_error=True),
            event(11, "from_the_future", agent="STRANGER", seat="STRANGER"),
            event(12, "thinking", seat="MELCHIOR-4", content="A second seat."),
        ],
    )
    said, *calls = melchior["entries"]
    assert said == {"kind": "thinking", "text": "Once."}
    assert [(call["output"], call["state"]) for call in calls] == [
        ("found", "done"),
        ("lost", "failed"),
    ]
    assert [seat["name"] for seat in others] == ["BALTHASAR-2", "CASPER-3", "MELCHIOR-4"]
