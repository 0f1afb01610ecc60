"""The pure parts: the ledger's arithmetic and the agents' files."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from magi_persona.config.agent_files import load_agents
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import Report
from magi_shared.contract.result import Usage
from magi_shared.domain.ledger import with_event

STEPS = st.tuples(st.sampled_from(["A", "B"]), st.integers(0, 30), st.integers(0, 5000))


@given(st.lists(STEPS, max_size=12))
def test_running_totals_are_booked_to_the_day_on_which_they_grew(steps):
    ts, lines, totals, expected = datetime(2026, 3, 4, tzinfo=UTC), (), {"A": 0, "B": 0}, {}
    for seat, hours, tokens in steps:
        ts += timedelta(hours=hours)
        totals[seat] += tokens
        expected[seat, ts.date()] = expected.get((seat, ts.date()), 0) + tokens
        usage = Usage(input_tokens=totals[seat], cost_usd=totals[seat] / 1000).model_dump()
        report = Report(
            case_id="c", agent="X", seat=seat, ts=ts, type="cost", data={"usage": usage}
        )
        lines = with_event(with_event(lines, report), report)

    assert {(line.seat, line.day): line.input_tokens for line in lines} == {
        place: tokens for place, tokens in expected.items() if tokens
    }
    assert all(line.cost_usd == pytest.approx(line.input_tokens / 1000) for line in lines)


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ("intents: {Product-Bug: Bugs}", "Both qa and mine take the intent product_bug"),
        ("intents: {decision: Mine}", "Both the council and mine"),
        ("name: Gatekeeper", "No agent may be called gatekeeper"),
        ("middleware:\n  - colleagues\n  - records: {keeps: [invoice]}", "mine.yaml, line 5: "),
    ],
)
def test_a_mistake_in_an_agents_file_is_named(tmp_path, lines, fault):
    (tmp_path / "mine.yaml").write_text(f"role: r\nrole_description: d\n{lines}\n")
    with pytest.raises(Refusal, match=fault):
        load_agents(tmp_path)
