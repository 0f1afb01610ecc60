from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.review.__main__ import mean_score, read
from magi_shared.contract.change import Change, FileChange, Hunk
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Problem
from magi_shared.contract.findings import Check, Finding
from magi_shared.contract.result import Vote
from magi_shared.domain.review.material import parts_of
from magi_shared.domain.review.merging import merge
from magi_shared.domain.review.placing import place
from magi_shared.domain.review.progress import advance, begin
from magi_shared.domain.review.ruling import rule_on

FILE = FileChange(
    path="src/a.py",
    hunks=[
        Hunk(
            old_start=2,
            new_start=2,
            lines=["     go()", "-    check()", "+    pay(x)", "+    go()"],
        )
    ],
    text="def f():\n    go()\n    pay(x)\n    go()\n\n\nfar = 1\n",
)
PLACES = (
    above / "shared/data/reviews/recorded-findings.jsonl"
    for above in Path(__file__).resolve().parents
)
RECORDED = next(filter(Path.exists, PLACES), None)
VOTE = Vote(agent_name="", verdict="approve", reasoning="", confidence=None, model="m")
SEATS = [seat.name for seat in Council().seats]


def finding(quote="pay(x)", line=3, **fields):
    given = {"path": "src/a.py", "end_line": line, "severity": "high", "title": "", "detail": ""}
    return Finding(**given | fields, quote=quote, line=line)


@pytest.mark.parametrize(
    ("said", "where"),
    [
        (finding(line=30), (3, 3, None)),
        (finding("3+|    pay(x)\n4+|    go()", path="./a.py"), (3, 4, None)),
        (finding("pay( x )"), (3, 3, None)),
        (finding("go()", 2), (2, 2, None)),
        (finding("go()", 1), (4, 4, None)),
        (finding("-    check()", 9), (3, 3, 3)),
        (finding("far = 1"), (7, 7, None)),
    ],
)
def test_a_finding_is_placed_at_its_quote(said, where):
    placed = place(said, [FILE])
    assert (placed.path, (placed.line, placed.end_line, placed.old_line)) == ("src/a.py", where)


@pytest.mark.parametrize("said", [finding("steal()"), finding(" "), finding(path="b.py")])
def test_a_quote_that_is_not_there_is_dropped(said):
    assert place(said, [FILE]) is None


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (finding(line=9, suggestion="pay(abs(x))"), "    pay(abs(x))"),
        (finding("pay", suggestion="charge"), None),
        (finding(end_line=4, suggestion="    pay(y)\n    stop()"), None),
        (finding("check()", suggestion="    check()\n    log()"), None),
        (finding(suggestion="Check the amount first."), None),
    ],
)
def test_a_suggestion_is_kept_only_if_it_can_replace_the_lines(said, kept):
    assert place(said, [FILE]).suggestion == kept


def test_only_the_same_fault_from_different_seats_is_merged():
    merged = merge(
        [
            finding(title="A negative amount is paid", seats=["A"], severity="low"),
            finding(title="pay accepts negative amounts", seats=["B"]),
            finding(title="The name x tells nothing", seats=["C"]),
            finding(title="A negative amount is paid", seats=["C"], path="b.py"),
        ]
    )
    assert [(each.seats, each.severity) for each in merged] == [
        (["A", "B"], "high"),
        (["C"], "high"),
        (["C"], "high"),
    ]


@given(st.data())
def test_whatever_fails_a_review_ends_and_approves_only_what_was_read_and_cleared(data):
    change = Change(base="a", head="b", files=[FILE, FILE.model_copy(update={"path": "b.py"})])
    parts = parts_of(change, 200)
    progress = begin(change, len(parts), "high", SEATS)
    well_read, raised, refuted = 0, set(), set()
    for _ in range(3 * len(parts)):
        votes = []
        for seat in filter(progress.calls, SEATS):
            vote = VOTE.model_copy(update={"agent_name": seat})
            if code := data.draw(st.sampled_from([None] * 3 + ["model_error", "budget_exceeded"])):
                vote = Vote.abstention(seat, "m", Problem(code=code, message=""))
            elif claims := progress.put_to(seat):
                assert all(seat not in claim.seats for claim in claims)
                holds = data.draw(st.booleans())
                refuted |= {claim.path for claim in claims if not holds}
                checks = [Check(id=claim.id, holds=holds, reason="") for claim in claims]
                vote = vote.model_copy(update={"checks": checks})
            elif data.draw(st.integers(0, 3)) == 3:
                raised.add(path := parts[progress.part].paths[0])
                vote = vote.model_copy(
                    update={"findings": [finding(path=path, title="Bad", seats=[seat])]}
                )
            votes.append(vote)
        if votes:
            well_read += not progress.asked and sum(not vote.error for vote in votes) > 1
            progress = advance(progress, change, SEATS, votes)
    assert (len(parts), progress.is_done) == (2, True)
    final = rule_on(progress, Council(), change, "id", parts)
    assert (final.verdict == "approved") == (well_read == 2 and raised == refuted)


def test_findings_that_did_not_fit_a_message_hold_the_review():
    lone = finding(detail="x" * 1500, seats=SEATS[:1], state="unchecked")
    many = [lone.model_copy(update={"id": str(n)}) for n in range(200)]
    change = Change(base="a", head="b", files=[FILE], earlier=many)
    progress = begin(change, 0, "high", SEATS)
    assert len(progress.model_dump_json()) < 210_000
    while not progress.is_done:
        votes = [
            VOTE.model_copy(
                update={
                    "agent_name": seat,
                    "checks": [Check(id=id, holds=False, reason="") for id in ids],
                }
            )
            for seat, ids in progress.asked.items()
        ]
        progress = advance(progress, change, SEATS, votes)
    assert rule_on(progress, Council(), change, "id", []).verdict == "held"


@pytest.mark.skipif(not RECORDED, reason="no recorded findings in shared/data")
def test_merging_keeps_its_precision_on_recorded_findings():
    score = mean_score(read(RECORDED), seats=3, voices=2)
    assert score["precision"] >= 0.55
    assert score["f1"] >= 0.44
