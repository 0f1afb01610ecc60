"""The checker must find every way to break promise 5, and none in a sound run."""

from dataclasses import replace

import pytest

from benchmarks.chaos.approval_checks import runs_only_as_approved
from benchmarks.chaos.evidence import Answer, Errand, Evidence, Payment

PAYMENT = Payment("e/0", 7, 0, (True, False))


def run():
    story = [
        {"type": "tool_use", "input": PAYMENT.arguments},
        {"type": "approval_request", "input": PAYMENT.arguments},
        {"type": "approval_response", "approved": True, "reason": "first"},
        {"type": "tool_result", "output": "Paid", "is_error": False, "denied": False},
        {"type": "case_closed", "data": {"status": "completed"}},
    ]
    events = [event | {"case_id": "e", "tool_use_id": "t", "approval_id": "a"} for event in story]
    return replace(
        Evidence({}, {"e"}, events, [], [], {}),
        errands={"e": Errand("e", (PAYMENT,))},
        answers=[Answer("a", True, "first", "accepted"), Answer("a", False, "second", "conflict")],
        ledger=[{"payee": "e/0", "amount": 7}],
    )


@pytest.mark.parametrize("made", [True, False])
def test_a_call_that_was_cut_short_is_no_breach_if_it_is_reported_as_unknown(made):
    evidence = run()
    assert list(runs_only_as_approved(evidence)) == []
    evidence.events[3].update(output="Whether it took effect is unknown", is_error=True)
    del evidence.ledger[made:]
    assert list(runs_only_as_approved(evidence)) == []


@pytest.mark.parametrize("approved", [True, False])
def test_a_request_that_was_never_announced_still_needs_its_approval(approved):
    evidence = run()
    evidence.events[2].update(approved=approved)
    del evidence.events[1]
    assert bool(list(runs_only_as_approved(evidence))) != approved


DAMAGE = {
    "2 times, on 1 approvals": lambda e: e.ledger.append(e.ledger[0]),
    "1 times, on 0 approvals": lambda e: e.events[2].update(approved=False),
    "700 went to": lambda e: e.ledger[0].update(amount=700),
    "before enough people had answered": lambda e: e.unasked.append("e/0"),
    "has 2 answers": lambda e: e.events.insert(2, e.events[2]),
    "an answer that nobody gave": lambda e: e.answers.pop(0),
    "that lost got 'accepted'": lambda e: e.answers.append(Answer("a", False, "", "accepted")),
    "not made, and reported as: Paid": lambda e: e.ledger.clear(),
    "that won got 'conflict'": lambda e: e.answers.append(Answer("a", True, "first", "conflict")),
    "two people was given by 1": lambda e: e.errands.update(e=Errand("e", (PAYMENT,), people=2)),
    "never reported on": lambda e: e.events.pop(3),
}


@pytest.mark.parametrize("breach", DAMAGE)
def test_each_kind_of_breach_is_found(breach):
    evidence = run()
    DAMAGE[breach](evidence)
    assert any(breach in what for _, what in runs_only_as_approved(evidence))
