from hypothesis import given
from hypothesis import strategies as st

from magi_persona.config.agent_files import load_agents
from magi_persona.history.past_turns import HistoryLimits, PastTurn, messages_of
from magi_persona.seat.prompt_builder import first_call
from magi_shared.contract.base import now
from magi_shared.contract.councils import Council
from magi_shared.contract.request import Request
from magi_shared.contract.result import Result, Vote
from magi_shared.domain.case_state import Claim
from magi_shared.domain.tally import count_votes

[CLERK] = load_agents(None, ["clerk"])
SEATS = [seat.name for seat in Council().seats]
modes = st.lists(st.sampled_from(["judge", "chat", "followup", "cancelled"]), max_size=30)


def turn(number, mode, length=1):
    votes = [
        Vote(
            agent_name=name,
            verdict="reject",
            reasoning=f"<{name}{number}>" * length,
            confidence=1,
            model="m",
        )
        for name in SEATS
    ]
    return PastTurn(
        Result(
            case_id=str(number),
            conversation_id="c",
            mode=mode,
            status="cancelled" if mode == "cancelled" else "completed",
            question=f"<Q{number}>" * length,
            request_sha256="",
            timestamp=now(),
            final=count_votes("?", Council(), votes) if mode == "judge" else None,
            responses={"casper": f"<R{number}>"} if mode == "chat" else None,
        )
    )


@given(modes, st.integers(0, 25))
def test_the_window_is_the_end_of_the_history_and_starts_with_the_user(modes, size):
    history = messages_of([turn(*each) for each in enumerate(modes)], 4000)
    shown = HistoryLimits(size, 4000).over(history)
    kept = min(size, len(history))
    assert shown[len(shown) - kept :] == history[len(history) - kept :]
    assert [message.role for message in shown] == ["user", "assistant"] * ((kept + 1) // 2)


@given(modes.filter(lambda modes: "judge" in modes), st.integers(0, 25))
def test_a_follow_up_sees_the_last_ruling_whatever_the_window(modes, size):
    earlier = [turn(*each) for each in enumerate(modes)]
    request = Request(question="Why?", mode="followup")
    claim = Claim(case_id="c", owner="o", conversation_id="c", request=request, request_sha256="")
    call = first_call(CLERK, claim, claim.seats[0], earlier, HistoryLimits(size, 100))
    last = max(number for number, mode in enumerate(modes) if mode == "judge")
    assert all(f"<{part}{last}>" in call.material for part in ["Q", *SEATS])


def test_long_messages_are_cut_and_marked_and_no_vote_crowds_out_another():
    asked, answered = HistoryLimits(20, 4000).over(
        messages_of([turn(0, "judge", length=5000)], 4000)
    )
    assert asked.content.endswith("[truncated: 16000 more characters]")
    assert all(f"<{name}0>" in answered.content for name in SEATS)
    assert len(answered.content) <= 4000
