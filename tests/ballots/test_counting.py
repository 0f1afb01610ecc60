"""How each kind is counted, and that stages count the same."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from magi_shared.contract.councils import Council
from magi_shared.contract.result import Vote
from magi_shared.contract.seats import Seat, Stage
from magi_shared.contract.trust import Strength
from magi_shared.domain.ballots import kind_of
from magi_shared.domain.tally import count_in_stages, count_votes
from tests.judge.test_ruling import TIMEOUT

CHOICE = {"options": ["P1", "P2", "P3"]}
MEDIAN = CHOICE | {"ordered": True, "rule": "median"}
RUBRIC = {"rubric": {"a": {"weight": 3}, "b": {"scale": [0, 10]}}, "pass_mark": 0.5}
ALL = {"rule": "unanimous"}
ANSWERS = {
    "verdict": ["approve", "reject"],
    "choice": CHOICE["options"],
    "scores": [(1, 0), (2, 9), (3, 5), (4, 0), (5, 10)],
}


def council(terms, weights=(1, 1, 1), vetoes=(), **more):
    seats = [
        Seat(name=str(n), agent="A", weight=w, veto=n in vetoes) for n, w in enumerate(weights)
    ]
    return Council(seats=seats, **terms, **more)


def field_of(council):
    return "choice" if council.options else "scores" if council.rubric else "verdict"


def votes(council, said, confidence=0.7):
    def cast(name, answer):
        if answer is None:
            return Vote.abstention(name, None, TIMEOUT)
        if council.rubric:
            answer = {c: {"score": s, "reason": "Why"} for c, s in zip("ab", answer, strict=True)}
        kind = kind_of(council)
        ballot = kind.form(**{field_of(council): answer}, rationale="Because", confidence=1.0)
        about = {"agent_name": name, "reasoning": "Because", "model": None}
        return Vote(**kind.marks(ballot), **about, confidence=confidence)

    return [cast(str(number), answer) for number, answer in enumerate(said)]


def ruling(council, said):
    return count_votes("?", council, votes(council, said))


@st.composite
def sittings(draw):
    """A council of any kind in any stages, and what each seat would say."""
    terms = draw(st.sampled_from([{}, ALL, CHOICE, CHOICE | ALL, MEDIAN, RUBRIC, RUBRIC | ALL]))
    weights = draw(st.lists(st.sampled_from([0.1, 0.2, 0.3, 1, 2.5]), min_size=1, max_size=5))
    places = draw(st.lists(st.integers(0, 3), min_size=len(weights), max_size=len(weights)))
    stages = [
        Stage(seats=[str(n) for n, at in enumerate(places) if at == p]) for p in sorted(set(places))
    ]
    made = council(terms, weights, draw(st.sets(st.integers(0, 9), max_size=2)), stages=stages)
    answers = st.sampled_from([*ANSWERS[field_of(made)], None])
    return made, draw(st.lists(answers, min_size=len(weights), max_size=len(weights)))


@pytest.mark.parametrize(
    ("made", "said", "choice"),
    [
        (council(CHOICE), ["P2", "P1", "P3"], None),
        (council(CHOICE), ["P2", "p2 ", "P3"], "P2"),
        (council(CHOICE), ["P2", None, "P2"], "P2"),
        (council(CHOICE), ["P2", None, None], None),
        (council(CHOICE | ALL), ["P2", "P2", "P3"], None),
        (council(CHOICE, (3, 1, 1)), ["P1", "P2", "P2"], "P1"),
        (council(CHOICE, (0.1, 0.2, 0.3)), ["P2", "P2", "P1"], None),
        (council(CHOICE, vetoes=[2]), ["P2", "P2", "P1"], None),
        (council(MEDIAN), ["P3", "P1", "P2"], "P2"),
        (council(MEDIAN, (1, 3, 1)), ["P3", "P1", "P2"], "P1"),
        (council(MEDIAN, (1, 1)), ["P1", "P3"], None),
        (council(MEDIAN), ["P1", None, "P2"], None),
        (council(MEDIAN), ["P2", None, "P2"], "P2"),
    ],
)
def test_a_choice(made, said, choice):
    final = ruling(made, said)
    assert (final.verdict, final.choice) == ("chosen" if choice else "held", choice)
    assert sum(final.choice_count.values()) == len(said) - said.count(None)


@pytest.mark.parametrize(
    ("made", "said", "verdict", "scores", "score"),
    [
        (council(RUBRIC), [(5, 0), (4, 2), (1, 10)], "approved", (4, 2), 0.6125),
        (council(RUBRIC), [(3, 5)] * 3, "approved", (3, 5), 0.5),
        (council(RUBRIC), [(3, 4)] * 3, "rejected", (3, 4), 0.475),
        (council(RUBRIC, (1, 1, 3)), [(5, 0), (4, 2), (1, 10)], "rejected", (1, 10), 0.25),
        (council(RUBRIC, (1, 1)), [(2, 4), (5, 5)], "approved", (3.5, 4.5), 0.5812),
        (council(RUBRIC, vetoes=[2]), [(5, 10), (5, 10), (2, 9)], "rejected", (5, 10), 1),
        (council(RUBRIC, vetoes=[2]), [(5, 10), (5, 10), None], "held", (5, 10), 1),
        (council(RUBRIC), [(5, 10), (2, 9), None], "held", (3.5, 9.5), 0.7062),
        (council(RUBRIC), [(5, 10), (3, 5), None], "approved", (4, 7.5), 0.75),
    ],
)
def test_a_rubric(made, said, verdict, scores, score):
    final = ruling(made, said)
    assert (final.verdict, tuple(final.scores.values()), final.score) == (verdict, scores, score)


def test_a_rubric_that_no_seat_agrees_with_never_stands_alone_under_a_policy():
    even = council({"rubric": ["a", "b"], "pass_mark": 0.6})
    final = ruling(even, [(5, 1), (1, 5), (3, 3)])
    assert final.summary.startswith("Rejected: a score of 0.5 against a mark of 0.6 (a 3, b 3).")
    strange = ruling(council({"rubric": ["a", "b"], "pass_mark": 0.5}, (1, 1)), [(4, 1), (1, 4)])
    assert Strength.of(strange.model_copy(update={"verdict": "approved"})) is None


def test_the_summary_of_a_choice_names_every_side():
    assert ruling(council(MEDIAN), ["P3", "P1", "P2"]).summary.splitlines() == [
        "Chosen: P2, with 1 for P3, 1 for P1, 1 for P2 (the median counts).",
        "2: Because",
        "0 chose P3: Because",
        "1 chose P1: Because",
    ]
    assert ruling(council(CHOICE), [None] * 3).summary.startswith("Held: 3 abstained.")


@given(sittings())
def test_a_failure_decides_nothing_that_its_vote_could_have_undone(sitting):
    made, said = sitting
    if (final := ruling(made, said)).verdict != "held":
        choices = [ANSWERS[field_of(made)] if answer is None else [answer] for answer in said]
        assert {ruling(made, other).answer for other in product(*choices)} == {final.answer}


@settings(max_examples=400)
@given(sittings())
def test_stages_without_a_screen_never_change_a_ruling(sitting):
    made, said = sitting
    whole, staged = ruling(made, said), count_in_stages(made, votes(made, said))

    def end(final):
        return final.verdict, final.choice, final.verdict == "held" and final.degraded

    assert end(staged) == end(whole)
    assert staged.council.sha256 == whole.council.sha256
    assert len(staged.agent_verdicts) + len(staged.not_asked) == len(said)


@given(sittings(), st.sampled_from([0.5, 0.95]))
def test_no_screen_approves_past_a_veto_or_a_seat_that_was_against(sitting, confidence):
    made, said = sitting
    stages = [Stage(seats=stage.seats, approve_above=0.9) for stage in made.stages]
    made = made.model_copy(update={"stages": () if made.options else tuple(stages)})
    final = count_in_stages(made, votes(made, said, confidence))
    if final.verdict != ruling(made, said).verdict:
        heard = {vote.agent_name: vote.verdict for vote in final.agent_verdicts}
        assert (final.verdict, confidence, set(heard.values())) == ("approved", 0.95, {"approve"})
        assert all(seat.name in heard for seat in made.seats if seat.veto)


def test_a_sure_screen_is_followed_by_the_vetoes_alone():
    stages = [Stage(seats=["0"], approve_above=0.9), Stage(seats=["1", "2", "3", "4"])]
    made = council({}, [1] * 5, vetoes=[3], stages=stages)
    final = count_in_stages(made, votes(made, ["approve"] * 5, 0.95))
    assert (final.verdict, final.not_asked) == ("approved", ["1", "2", "4"])
    assert not count_in_stages(made, votes(made, ["approve"] * 5, 0.9)).not_asked
