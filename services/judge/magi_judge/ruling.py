"""From the seats' answers to a result. Pure."""

from collections import Counter
from collections.abc import Iterable, Sequence

from magi_judge.summary import summarise
from magi_shared.contract.errors import Problem
from magi_shared.contract.events import Answer, NoResponse, Verdict
from magi_shared.contract.records import Claim
from magi_shared.contract.request import Rule
from magi_shared.contract.result import Final, Result, Vote, VoteCount, failed

LABELS = {"approved": "承認", "rejected": "否決", "held": "保留"}


def decide(rule: Rule, count: VoteCount) -> str:
    """An abstaining seat keeps its place in the count, so a failure never helps either side."""
    seats = count.approve + count.reject + count.abstain
    if rule == "unanimous":
        approved, rejected = count.approve == seats, count.reject > 0
    else:
        approved, rejected = 2 * count.approve > seats, 2 * count.reject > seats
    return "approved" if approved else "rejected" if rejected else "held"


def rule_on(question: str, rule: Rule, votes: Sequence[Vote]) -> Final:
    cast = Counter(vote.verdict for vote in votes)
    count = VoteCount(
        approve=cast["approve"],
        reject=cast["reject"],
        abstain=len(votes) - cast["approve"] - cast["reject"],
    )
    verdict = decide(rule, count)
    return Final(
        verdict=verdict,
        label=LABELS[verdict],
        summary=summarise(question, rule, verdict, count, votes),
        degraded=count.abstain > 0,
        vote_count=count,
        agent_verdicts=list(votes),
    )


def conclude(claim: Claim, answers: Iterable[Answer]) -> Result | None:
    """The result, once every seat has answered. A seat's first answer is the one that counts."""
    first: dict[str, Answer] = {}
    for answer in answers:
        first.setdefault(answer.seat, answer)
    if not claim.request or any(seat.name not in first for seat in claim.seats):
        return None
    counted = [first[seat.name] for seat in claim.seats]
    result = claim.so_far(counted).model_copy(update={"status": "completed"})
    if claim.request.mode != "judge":
        causes = {a.seat: a.error for a in counted if isinstance(a, NoResponse)}
        unanswered = len(causes) == len(counted)
        return failed(result, _together("No answer", causes)) if unanswered else result
    votes = [answer.data for answer in counted if isinstance(answer, Verdict)]
    final = rule_on(claim.request.question, claim.request.rule, votes)
    result = result.model_copy(update={"final": final})
    if final.verdict == "held" and final.degraded:
        causes = {vote.agent_name: vote.error for vote in votes if vote.error}
        return failed(result, _together("No decision", causes))
    return result


def _together(lead: str, causes: dict[str, Problem]) -> Problem:
    """One problem for several seats: the commonest code, and each message once."""
    seats: dict[str, list[str]] = {}
    for seat, cause in causes.items():
        seats.setdefault(cause.message, []).append(seat)
    told = "; ".join(f"{', '.join(names)}: {message}" for message, names in seats.items())
    [(code, _)] = Counter(cause.code for cause in causes.values()).most_common(1)
    return Problem(code=code, message=f"{lead}. {told}")
