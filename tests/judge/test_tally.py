from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from magi_shared.contract.councils import Council
from magi_shared.contract.seats import Seat
from magi_shared.domain.ballots.yes_no import YesNo, decide
from magi_shared.domain.tally import count_votes
from tests.judge.test_ruling import cast, rules, verdicts

WORDS = ("approve", "reject", "abstain")


def council(seats, rule="majority"):
    named = [Seat(name=str(n), agent="A", weight=w, veto=v) for n, (w, v) in enumerate(seats)]
    return Council(seats=named, rule=rule)


def votes(said):
    return [cast(str(number), verdict) for number, verdict in enumerate(said)]


def verdict(council, said):
    return decide(council, {str(number): word for number, word in enumerate(said)})


councils = st.builds(
    council,
    st.lists(st.tuples(st.sampled_from([0.1, 1, 2.5]), st.booleans()), min_size=1, max_size=5),
    rules,
)


def test_weights_that_tie_on_paper_tie():
    tied = council([(0.1, False), (0.2, False), (0.3, False)])
    assert verdict(tied, ["approve", "approve", "reject"]) == "held"


def test_a_veto_rejects_alone_and_its_failure_holds():
    vetoed = council([(1, False), (1, False), (1, True)])
    assert verdict(vetoed, ["approve", "approve", "abstain"]) == "held"
    final = count_votes("?", vetoed, votes(["approve", "approve", "reject"]))
    assert final.summary.startswith("Rejected: 2 for, 1 against (a seat with a veto did not")


@given(councils, st.lists(verdicts, min_size=5, max_size=5))
def test_a_failure_decides_nothing_that_its_vote_could_have_undone(council, said):
    said = said[: len(council.seats)]
    if (ruled := verdict(council, said)) != "held":
        for instead in ("approve", "reject"):
            assert verdict(council, [instead if w == "abstain" else w for w in said]) == ruled


@given(councils, st.lists(verdicts, min_size=1, max_size=4))
def test_it_is_settled_exactly_when_no_other_votes_change_the_end(council, said):
    said = said[: len(council.seats) - 1]
    ends = {
        (ruled := verdict(council, [*said, *rest]), ruled == "held" and "abstain" in (*said, *rest))
        for rest in product(WORDS, repeat=len(council.seats) - len(said))
    }
    assert YesNo(council).is_settled(votes(said)) == (len(ends) == 1)
