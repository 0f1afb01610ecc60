"""The ruling in words, composed from the votes and never by a model."""

from magi_shared.contract.result import Final, Vote
from magi_shared.domain.ballots.kind import BallotKind
from magi_shared.domain.stages import passes_screen
from magi_shared.domain.wording import Words, words_for

_QUOTED_CHARS = 400


def summarise(question: str, kind: BallotKind, final: Final) -> str:
    """The count, the surest voice on the winning side, all dissent, and who gave no vote."""
    words, votes = words_for(question), final.agent_verdicts
    lines = [_first_line(words, kind, final)]
    cast = [vote for vote in votes if not vote.error]
    if winners := [vote for vote in cast if vote.answer == final.answer]:
        lines.append(_quote(words["leads"], max(winners, key=lambda vote: vote.confidence or 0)))
    lines += [
        _quote(words["dissents" if winners and not vote.choice else vote.verdict], vote)
        for vote in cast
        if vote not in winners
    ]
    lines += [
        words["abstain"].format(name=vote.agent_name, cause=vote.error.code)
        for vote in votes
        if vote.error
    ]
    if final.not_asked:
        lines.append(words["not asked"].format(names=words["comma"].join(final.not_asked)))
    return "\n".join(lines)


def _first_line(words: Words, kind: BallotKind, final: Final) -> str:
    abstained = final.degraded and words["abstained"].format(abstain=final.vote_count.abstain)
    return words["first line"].format(
        verdict=words[final.verdict],
        tally=words["comma"].join(
            filter(None, [kind.tally_in_words(final, words), abstained or ""])
        ),
        provisos="".join(words[name] for name in _provisos(kind, final)),
    )


def _provisos(kind: BallotKind, final: Final) -> list[str]:
    """Why the count alone may not explain the ruling."""
    council, votes = kind.council, final.agent_verdicts
    chooses, vetoes = bool(council.options), {seat.name for seat in council.seats if seat.veto}
    vetoed = any(vote.agent_name in vetoes and vote.verdict != "approve" for vote in votes)
    incomplete = len(votes) < len(council.seats)
    screened = incomplete and passes_screen(council, votes)
    holds = {
        "all agree" if chooses else "unanimous": council.rule == "unanimous" and not screened,
        "median": council.rule == "median",
        "weighted": len({seat.weight for seat in council.seats}) > 1,
        "veto": vetoed and not chooses,
        "veto differs": vetoed and chooses and not final.choice,
        "screened" if screened else "early": incomplete,
    }
    return [name for name, applies in holds.items() if applies]


def _quote(form: str, vote: Vote) -> str:
    # On one line, so that a model's words cannot pass for a line of the summary.
    reasoning = " ".join(vote.reasoning.split())
    if len(reasoning) > _QUOTED_CHARS:
        reasoning = reasoning[:_QUOTED_CHARS] + "…"
    return form.format(name=vote.agent_name, choice=vote.choice, reasoning=reasoning)
