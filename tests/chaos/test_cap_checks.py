"""The checker must find a key that passed its cap, and one that was never driven to it."""

import pytest

from benchmarks.chaos.cap_checks import caps_hold
from benchmarks.chaos.evidence import PERSONAS, Call, Evidence, Plan, Spree

NOON, NEXT_DAY = "2026-01-01T12:00:00Z", "2026-01-02T00:00:01Z"


def findings(cases, tries=1, last_at=NOON):
    """Each case costs $1, under a cap of $10."""
    plans = [Plan(f"c{number}", {}) for number in range(30)]
    closed = {"type": "case_closed", "data": {"usage": {"cost_usd": 1}, "timestamp": NOON}}
    events = [closed | {"case_id": plan.case_id, "ts": NOON} for plan in plans[:cases]]
    for event in events[-1:]:
        event["ts"] = last_at
    calls = [Call(e["case_id"], persona, "", 200, 0) for e in events for persona in PERSONAS]
    spree = Spree("key", 10, tuple(plans))
    evidence = Evidence({}, set(), events, [], calls * tries, {}, sprees=[spree])
    return [what for _, what in caps_hold(evidence)]


@pytest.mark.parametrize("cases", [9, 10, 11])
def test_a_key_may_end_one_case_to_either_side_of_its_cap(cases):
    assert findings(cases) == []


def test_a_key_over_its_cap_is_found_unless_a_new_day_began():
    assert findings(12) == ["it spent $12.0000, over its cap of $10"]
    assert findings(12, last_at=NEXT_DAY) == []


@pytest.mark.parametrize("cases", [0, 8])
def test_a_key_that_was_stopped_short_of_its_cap_is_found(cases):
    assert findings(cases) == [f"it got no further than ${cases}.0000 of its $10"]


def test_calls_that_were_made_again_count_towards_reaching_the_cap():
    assert findings(5, tries=2) == []
