"""The checker must find every kind of breach, and none in a sound run."""

from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product

import pytest

from benchmarks.chaos.checks import breaches, tally
from benchmarks.chaos.evidence import (
    PERSONAS,
    Blow,
    Call,
    Evidence,
    Plan,
    Poisoned,
    Transcript,
    seal,
)
from benchmarks.chaos.faults import KINDS
from benchmarks.chaos.journal import journal_in, read_evidence
from benchmarks.chaos.schedule import SHORT, deal
from benchmarks.chaos.tracing import SCRIPTED, UNTRACED, shortfalls
from benchmarks.chaos.workload import plan_cases
from magi_shared.contract.councils import Council
from magi_shared.contract.seats import COUNCIL
from magi_shared.domain.ballots.yes_no import decide

DEADLINE = 1180


def run(parts=("approve", "approve", "reject"), codes=(None, None, None), ends=None):
    """One case, opened at 1000 s. A seat with a code abstains."""
    plan = Plan("a", dict(zip(PERSONAS, parts, strict=True)))
    cast = ["abstain" if code else part for part, code in zip(parts, codes, strict=True)]
    votes = [{"verdict": v, "error": c and {"code": c}} for v, c in zip(cast, codes, strict=True)]
    status, verdict = ends or tally("majority", cast)
    final = {
        "verdict": verdict,
        "agent_verdicts": votes,
        "degraded": any(codes),
        "vote_count": {word: cast.count(word) for word in ("approve", "reject", "abstain")},
    }
    story = [
        {"type": "case_opened", "deadline": datetime.fromtimestamp(DEADLINE, UTC).isoformat()},
        *({"type": "verdict", "agent": p, "data": v} for p, v in zip(PERSONAS, votes, strict=True)),
        {"type": "final", "data": final},
        {"type": "case_closed", "data": {"status": status, "final": final}},
    ]
    events = [deepcopy(e) | {"case_id": "a", "seq": 10 * n} for n, e in enumerate(story, 1)]
    transcripts = [
        Transcript("a", deepcopy(events)),
        Transcript("*", deepcopy(events)),
        Transcript("a", result=deepcopy(events[-1]["data"])),
    ]
    calls = [Call("a", p, f"You are {p}. {plan.question}", 200, 1001) for p in PERSONAS] * 2
    recorded = {"a": {"status": status, "verdict": verdict}}
    kept = {"a": Transcript("a", deepcopy(events), deepcopy(events[-1]["data"]))}
    return Evidence({"a": plan}, {"a"}, events, transcripts, calls, recorded=recorded, kept=kept)


def leak(evidence, words):
    call = evidence.calls[0]
    evidence.calls.append(replace(call, prompt=call.prompt + words))


def found(evidence):
    return "\n".join(f"{breach.check[:2]} {breach.what}" for breach in breaches(evidence))


def test_a_sound_run_has_no_breach_even_with_a_late_workers_event():
    evidence = run()
    evidence.events.append({"type": "thinking", "case_id": "a", "seq": 99})
    assert (found(evidence), shortfalls(evidence)) == ("", {})


DAMAGE = {
    "1. closed 0 times": lambda e: e.events.pop(),
    "1. closed 2 times": lambda e: e.events.append(e.events[-1] | {"seq": 99}),
    "1. opened 0 times": lambda e: e.events.pop(0),
    "1. nobody asked for it": lambda e: e.claimed.add("b"),
    "2. a client missed 1 events, from seq 20": lambda e: e.transcripts[0].events.pop(1),
    "2. a client missed 1 events, from seq 60": lambda e: e.transcripts[1].events.pop(),
    "2. a client got seq 10 twice": lambda e: e.transcripts[0].events.append(e.events[0]),
    "2. a client got seq 5 unbidden": lambda e: e.transcripts[0].events.append({"seq": 5}),
    "2. a client got events out of order": lambda e: e.transcripts[0].events.reverse(),
    "2. a client got an event that differs": lambda e: e.transcripts[0].events[1].update(agent=""),
    "2. its client got a result other": lambda e: e.transcripts[2].result.update(status="failed"),
    "2. its client gave up": lambda e: setattr(e.transcripts[0], "gave_up", "404"),
    "3. MELCHIOR was shown the name or words of CASPER": lambda e: leak(e, seal("CASPER")),
    "3. MELCHIOR was shown the name or words of BALTHASAR": lambda e: leak(e, "BALTHASAR-2"),
    "3. MELCHIOR was shown more than the question": lambda e: leak(e, "Two have approved."),
    "4. CASPER is on record with 'approve'": lambda e: e.events[3]["data"].update(
        verdict="approve"
    ),
    "4. MELCHIOR is on record with 'approve'": lambda e: e.calls.clear(),
    "4. ruled on the votes of": lambda e: e.events.insert(1, e.events[1] | {"seq": 15}),
    "4. its ruling lists votes other": lambda e: e.events[1]["data"].update(reasoning="Other"),
    "4. its `final` event and its result differ": lambda e: e.events.pop(4),
    "4. its ruling misstates": lambda e: e.events[5]["data"]["final"].update(degraded=True),
    "4. completed with no ruling": lambda e: e.events[5]["data"].update(final=None),
    "afterwards, a client missed 1 events": lambda e: e.kept["a"].events.pop(2),
    "afterwards, a client got an event that": lambda e: e.kept["a"].events[1].update(agent=""),
    "could not be read afterwards: 404": lambda e: setattr(e.kept["a"], "gave_up", "404"),
    "could not be read afterwards: it was not tried": lambda e: e.kept.clear(),
    "it gave another result": lambda e: e.kept["a"].result.update(status="failed"),
    "the recorder has None": lambda e: e.recorded.clear(),
    "the recorder has ('completed', 'held')": lambda e: e.recorded["a"].update(verdict="held"),
    "it is still in the log": lambda e: e.overdue.append("a"),
    "in vain for a move": lambda e: e.misfires.append("Waited in vain for a move"),
    "judge ended": lambda e: e.crashes.append("judge ended"),
}


@pytest.mark.parametrize("breach", DAMAGE)
def test_each_kind_of_breach_is_found(breach):
    evidence = run()
    DAMAGE[breach](evidence)
    assert breach in found(evidence)


@pytest.mark.parametrize(
    "ends", [("completed", "approved"), ("completed", "rejected"), ("completed", "held")]
)
def test_a_failure_that_passes_for_a_ruling_is_found(ends):
    evidence = run(("approve", "reject", "bad_key"), (None, None, "bad_key"), ends)
    assert f"4. approve/reject/abstain by majority ended as {ends}" in found(evidence)


@pytest.mark.parametrize("rule", ["majority", "unanimous"])
def test_the_checkers_tally_and_the_judges_agree_on_every_vote(rule):
    words = ("approve", "reject", "abstain")
    for votes in product(words, repeat=3):
        cast = {seat.name: vote for seat, vote in zip(COUNCIL, votes, strict=True)}
        assert tally(rule, votes)[1] == decide(Council(rule=rule), cast)


def test_a_case_scripted_to_fail_is_counted_as_a_shortfall():
    evidence = run(("approve", "reject", "bad_key"), (None, None, "bad_key"))
    assert (found(evidence), shortfalls(evidence)) == ("", {"a": SCRIPTED})


@pytest.mark.parametrize(
    ("refusals", "at", "cause"),
    [
        (5, 1020, "a storm that outlasted the retries"),
        (4, 1020, UNTRACED),
        (2, DEADLINE - 1, "a storm that outlasted the deadline"),
        (0, 1020, UNTRACED),
    ],
)
def test_an_abstention_is_put_down_to_a_storm_only_if_it_used_up_the_tries(refusals, at, cause):
    evidence = run(codes=("unavailable", None, None))
    evidence.calls.extend([replace(evidence.calls[0], status=529, at=at)] * refusals)
    assert shortfalls(evidence) == {"a": cause}


@pytest.mark.parametrize("code", ["rate_limited", "deadline_exceeded"])
@pytest.mark.parametrize(
    ("end", "cause"), [(DEADLINE - 10, UNTRACED), (DEADLINE, "a storm that outlasted the deadline")]
)
def test_a_storm_of_429s_excuses_nothing_once_it_is_over(code, end, cause):
    evidence = run(codes=(code, None, None))
    evidence.blows.append(Blow("429", "model", 1000, end))
    assert shortfalls(evidence) == {"a": cause}


@pytest.mark.parametrize("code", ["rate_limited", "deadline_exceeded"])
@pytest.mark.parametrize(
    ("blow", "cause"),
    [
        (Blow("kill", "melchior", 1001, 1170), "an outage that outlasted the deadline"),
        (Blow("kill", "melchior", 1001, 1100), UNTRACED),
        (Blow("kill", "melchior", 1050, 1200), UNTRACED),
        (Blow("kill", "gateway", 900, 1200), UNTRACED),
    ],
)
def test_a_missed_deadline_is_put_down_only_to_an_outage_that_left_no_time(code, blow, cause):
    evidence = run(codes=(code, None, None))
    evidence.blows.append(blow)
    assert shortfalls(evidence) == {"a": cause}


@pytest.mark.parametrize(
    ("blow", "excused"),
    [
        (Blow("skew", "judge", 990, 1010, 178), True),
        (Blow("skew", "melchior", 1002, 1010, 3600), True),
        (Blow("skew", "gatekeeper", 4595, 4605, -3600), True),
        (Blow("skew", "judge", 990, 1200, 40), False),
        (Blow("skew", "judge", 900, 990, 3600), False),
        (Blow("skew", "judge", 1100, 1110, 3600), False),
        (Blow("skew", "melchior", 990, 1200, -3600), False),
        (Blow("skew", "casper", 990, 1010, 3600), False),
        (Blow("skew", "gateway", 990, 1010, 3600), False),
        (Blow("skew", "gatekeeper", 990, 1010, -3600), False),
    ],
)
def test_a_wrong_clock_excuses_only_the_deadline_that_it_took_up(blow, excused):
    evidence = run(codes=("deadline_exceeded", None, None))
    evidence.blows.append(blow)
    cause = "a wrong clock that took up the deadline" if excused else UNTRACED
    assert shortfalls(evidence) == {"a": cause}


@pytest.mark.parametrize(
    ("ends", "message", "is_breach"),
    [
        ({"status": "failed", "final": None}, "magi.record.a.claim cannot be read", False),
        ({"status": "failed", "final": None}, "No answer within the deadline", True),
        ({"status": "completed"}, "magi.record.a.claim cannot be read", True),
    ],
)
def test_a_poisoned_case_must_fail_with_its_cause_and_no_ruling(ends, message, is_breach):
    evidence = run()
    evidence.poisoned["a"] = Poisoned("a", "magi.record.a.claim")
    evidence.events[-1]["data"].update(ends, error={"message": message})
    assert ("A  it ended as" in found(evidence)) is is_breach


def test_evidence_that_is_read_from_disk_shows_the_same_breach(tmp_path):
    evidence = run()
    evidence.transcripts[0].events[1].update(agent="")
    own, watched, waiting = evidence.transcripts
    with journal_in(tmp_path / "evidence") as journal:
        journal.note("plans", *evidence.plans.values())
        journal.note("claimed", "a")
        journal.note("events", *evidence.events)
        journal.note("transcripts", own, waiting)
        journal.note("watched", *watched.events)
        journal.note("calls", *evidence.calls)
        journal.note("recorded", evidence.recorded["a"] | {"case_id": "a"})
        journal.note("kept", *evidence.kept.values())
    read = read_evidence(tmp_path / "evidence")
    assert found(read) == "2. a client got an event that differs from the stored one"
    assert read.transcripts[-1].events[0] is read.events[0]


def test_the_short_run_and_each_round_meet_every_kind_of_fault():
    faults = deal(10, seed=1)
    assert len(faults) == 500
    for some in (SHORT, *(faults[first : first + 50] for first in range(0, 500, 50))):
        assert {fault.kind for fault in some} == set(KINDS)


def test_a_seed_gives_the_same_cases_and_faults_again():
    def draw(seed):
        return plan_cases(50, ["socket", "sse"], seed), deal(4, seed)

    assert draw(1) == draw(1) != draw(2)
    assert len(draw(1)[1]) >= 100
