import pytest
from hypothesis import given
from hypothesis import strategies as st

from magi_judge.ruling import conclude
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Problem
from magi_shared.contract.events import Response, Verdict, failed_answer
from magi_shared.contract.request import Request
from magi_shared.contract.result import Usage, Vote
from magi_shared.contract.seats import COUNCIL, Seat
from magi_shared.domain.case_state import Claim
from magi_shared.domain.tally import count_votes

TIMEOUT = Problem(code="timeout", message="It was silent.")
verdicts = st.sampled_from(["approve", "reject", "abstain"])
rules = st.sampled_from(["majority", "unanimous"])


def claim(question="Ship it?", **fields):
    request = Request(question=question, **fields)
    ids = {"case_id": "c", "owner": "o", "conversation_id": "c", "request_sha256": ""}
    return Claim(**ids, request=request, council=Council().adjusted_for(request))


def council_of(votes, rule):
    return Council(seats=[Seat(name=vote.agent_name, agent="A") for vote in votes], rule=rule)


def cast(name, verdict, reasoning=None, confidence=0.7):
    if verdict == "abstain":
        return Vote.abstention(name, "m", TIMEOUT)
    reasoning = reasoning or f"{name} says {verdict}"
    return Vote(
        agent_name=name, verdict=verdict, reasoning=reasoning, confidence=confidence, model="m"
    )


def answers(*said, **fields):
    return [
        Verdict(case_id="c", agent=seat.agent, seat=seat.name, data=cast(seat.name, one), **fields)
        for seat, one in zip(COUNCIL, said, strict=False)
    ]


def by_the_table(rule, said):
    if rule == "unanimous":
        return "rejected" if "reject" in said else "held" if "abstain" in said else "approved"
    for verdict, ruling in (("approve", "approved"), ("reject", "rejected")):
        if said.count(verdict) > len(said) / 2:
            return ruling
    return "held"


@given(rules, st.lists(verdicts, min_size=1, max_size=9))
def test_the_ruling_follows_the_rule_for_any_number_of_seats(rule, said):
    votes = [cast(f"S{i}", one) for i, one in enumerate(said)]
    final = count_votes("?", council_of(votes, rule), votes)
    assert final.verdict == by_the_table(rule, said)
    assert final.label == {"approved": "承認", "rejected": "否決", "held": "保留"}[final.verdict]
    assert final.degraded == ("abstain" in said)


@given(rules, st.lists(verdicts, min_size=3, max_size=3), st.data())
def test_order_and_duplicates_change_nothing_and_all_four_keys_are_filled(rule, said, data):
    once = answers(*said)
    jumbled = data.draw(st.permutations(once + data.draw(st.lists(st.sampled_from(once)))))
    asked = claim(rule=rule)
    result = conclude(asked, jumbled)

    assert result == conclude(asked, once)
    assert [result.melchior.verdict, result.balthasar.verdict, result.casper.verdict] == said
    assert result.final.verdict == by_the_table(rule, said)
    assert result.status == ("failed" if result.final.verdict == "held" else "completed")
    assert result.approved == (result.final.verdict == "approved")


def test_one_seat_voting_three_times_is_not_a_council():
    assert conclude(claim(), answers("approve") * 3) is None


def test_a_seat_cannot_change_its_vote():
    result = conclude(claim(), answers("reject", "reject", "approve") + answers(*["approve"] * 3))
    assert result.final.verdict == "rejected"


def test_a_failed_case_names_who_abstained_and_why():
    error = conclude(claim(), answers("approve", "abstain", "abstain")).error
    assert error.code == "timeout"
    assert error.message == "No decision. BALTHASAR-2, CASPER-3: It was silent."


def test_the_summary_has_the_surest_winner_the_dissent_and_the_abstention():
    votes = [
        cast("A", "reject", "Maybe not.", 0.6),
        cast("B", "reject", "No way\nback.", 0.9),
        cast("C", "approve", "Worth it."),
        cast("D", "abstain"),
    ]
    assert count_votes("Ship it?", council_of(votes, "unanimous"), votes).summary.splitlines() == [
        "Rejected: 1 for, 2 against, 1 abstained (every seat must approve).",
        "B: No way back.",
        "Dissent from C: Worth it.",
        "D abstained (timeout).",
    ]


def test_a_japanese_question_gets_a_japanese_summary():
    final = conclude(claim("出荷しますか"), answers("approve", "approve", "reject")).final
    assert final.summary.startswith("承認：賛成2、反対1。")


@pytest.mark.parametrize(("costs", "total"), [((0.1, 0.2, 0.3), 0.6), ((0.1, None, 0.3), None)])
def test_one_unknown_price_makes_the_total_unknown(costs, total):
    spent = [
        answer.model_copy(update={"usage": Usage(input_tokens=5, cost_usd=cost)})
        for answer, cost in zip(answers(*["approve"] * 3), costs, strict=True)
    ]
    assert conclude(claim(), spent).usage == Usage(input_tokens=15, cost_usd=total)


def test_a_chat_fails_only_if_nobody_answers():
    silent = [failed_answer("c", seat, "chat", "m", TIMEOUT) for seat in COUNCIL]
    hello = Response(type="response", case_id="c", agent="CASPER", seat="CASPER-3", content="Hi")
    assert conclude(claim(mode="chat"), silent).status == "failed"
    result = conclude(claim(mode="chat"), [hello, *silent])
    assert (result.status, result.responses, result.final) == ("completed", {"casper": "Hi"}, None)
