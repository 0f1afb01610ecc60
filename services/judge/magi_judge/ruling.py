"""From the seats' answers to a result, and to what becomes of the case. Pure."""

from collections import Counter
from collections.abc import Iterable, Sequence

from magi_shared.contract.errors import Problem
from magi_shared.contract.events import Answer, NoResponse
from magi_shared.contract.result import Final, Result, Vote, failed
from magi_shared.domain.ballots import kind_of
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.domain.precedents import with_precedents
from magi_shared.domain.tally import count_votes


def conclude(claim: Claim, answers: Iterable[Answer]) -> Result | None:
    """The result, once enough seats have answered."""
    counted = first_answers(claim, answers)
    result = claim.result_so_far(counted).model_copy(update={"status": "completed"})
    if not counted or (len(counted) < len(claim.called) and not _ends_early(claim, result.votes)):
        return None
    if claim.mode != "judge":
        causes = {a.seat: a.error for a in counted if isinstance(a, NoResponse)}
        unanswered = len(causes) == len(counted)
        return failed(result, together("No answer", causes)) if unanswered else result
    not_asked = {seat.name for seat in claim.seats} - {seat.name for seat in claim.called}
    final = count_votes(result.question, claim.council, result.votes, not_asked)
    final = with_precedents(_after_debate(claim, final), claim.precedents, claim.council)
    result = result.model_copy(update={"final": final, "votes": []})
    if final.verdict == "held" and final.degraded:
        causes = {vote.agent_name: vote.error for vote in final.agent_verdicts if vote.error}
        return failed(result, together("No decision", causes))
    return result


def first_answers(claim: Claim, answers: Iterable[Answer]) -> list[Answer]:
    """A seat's first answer is the one that counts."""
    first: dict[str, Answer] = {}
    for answer in answers:
        first.setdefault(answer.seat, answer)
    return [first[seat.name] for seat in claim.called if seat.name in first]


def next_state(claim: Claim, result: Result, public_url: str) -> Claim | Outcome:
    """What becomes of a case that has this result: it ends, is debated, or goes to a person."""
    final = result.final
    if final and final.split:
        match _on_split(claim):
            case "human":
                return claim.put_to_person("split", public_url, proposed=final)
            case "debate":
                return claim.restarted(round=claim.round + 1, proposed=final, spent=result.usage)
    return claim.outcome(result)


def _on_split(claim: Claim) -> str:
    talked_out = claim.council.on_split == "debate" and claim.round >= claim.council.rounds
    return "rule" if talked_out else claim.council.on_split


def _ends_early(claim: Claim, votes: Sequence[Vote]) -> bool:
    """Where a split is debated or goes to a person, any one vote may still matter."""
    wanted = claim.request and claim.request.early and claim.mode == "judge"
    return bool(wanted) and _on_split(claim) == "rule" and kind_of(claim.council).is_settled(votes)


def _after_debate(claim: Claim, final: Final) -> Final:
    if claim.round == 1 or not claim.proposed:
        return final
    first = claim.proposed.first_votes or claim.proposed.agent_verdicts
    was = {vote.agent_name: vote.answer for vote in first if not vote.error}
    changed = [
        vote.agent_name
        for vote in final.agent_verdicts
        if not vote.error and was.get(vote.agent_name, vote.answer) != vote.answer
    ]
    return final.model_copy(
        update={"rounds": claim.round, "first_votes": first, "changed": changed}
    )


def together(lead: str, causes: dict[str, Problem]) -> Problem:
    """One problem for several seats: the commonest code, and each message once."""
    seats: dict[str, list[str]] = {}
    for seat, cause in causes.items():
        seats.setdefault(cause.message, []).append(seat)
    told = "; ".join(f"{', '.join(names)}: {message}" for message, names in seats.items())
    [(code, _)] = Counter(cause.code for cause in causes.values()).most_common(1)
    return Problem(code=code, message=f"{lead}. {told}")
