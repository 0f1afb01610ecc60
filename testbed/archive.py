"""Decided cases, written straight to the log, for tests and benchmarks of the history."""

from datetime import UTC, datetime

from magi_shared.contract.councils import Council
from magi_shared.contract.request import Request
from magi_shared.contract.result import Usage, Vote
from magi_shared.contract.seats import COUNCIL
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.domain.tally import count_votes

NOON = datetime(2026, 3, 4, 12, tzinfo=UTC)


def claim(
    case_id: str, question: str = "Ship it?", owner: str = "local", at: datetime = NOON
) -> Claim:
    request = Request(question=question)
    return Claim(
        case_id=case_id,
        owner=owner,
        conversation_id=case_id,
        ts=at,
        request=request,
        request_sha256=request.sha256(),
    )


def decided(claim: Claim, approvals: int = 3, reasoning: str = "It is sound.") -> Outcome:
    votes = [
        Vote(
            agent_name=seat.name,
            verdict="approve" if place < approvals else "reject",
            reasoning=reasoning,
            confidence=0.8,
            model="openai:scripted",
        )
        for place, seat in enumerate(COUNCIL)
    ]
    running = claim.result_so_far()
    ending = {
        "status": "completed",
        "final": count_votes(running.question, Council(), votes),
        "usage": Usage(input_tokens=900, output_tokens=300, cost_usd=0.0123),
        **{seat.agent.lower(): vote for seat, vote in zip(COUNCIL, votes, strict=True)},
    }
    return claim.outcome(running.model_copy(update=ending))
