"""From a council's votes to its ruling. Pure."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence

from pydantic_core import to_json

from magi_shared.contract.councils import Council
from magi_shared.contract.result import LABELS, Final, Makeup, Vote, VoteCount
from magi_shared.domain.ballots import kind_of
from magi_shared.domain.stages import called_next, first_called, passes_screen
from magi_shared.domain.summary import summarise


def count_votes(
    question: str, council: Council, votes: Sequence[Vote], not_asked: Collection[str] = ()
) -> Final:
    kind, sides = kind_of(council), Counter(vote.verdict for vote in votes)
    decision = kind.decide(votes)
    if not_asked and passes_screen(council, votes):
        decision["verdict"] = "approved"
    heard = {vote.agent_name for vote in votes}
    silent = [seat.name for seat in council.seats if seat.name not in heard]
    final = Final(
        **decision,
        label=LABELS[decision["verdict"]],
        summary="",
        degraded=sides["abstain"] > 0,
        vote_count=VoteCount(**{side: sides[side] for side in VoteCount.model_fields}),
        agent_verdicts=list(votes),
        council=makeup(council, votes),
        not_cast=[name for name in silent if name not in not_asked],
        not_asked=[name for name in silent if name in not_asked],
    )
    return final.model_copy(update={"summary": summarise(question, kind, final)})


def count_in_stages(council: Council, votes: Sequence[Vote]) -> Final:
    """Given every seat's vote: the ruling from those that the stages would have asked for."""
    called, more = set[str](), first_called(council)
    while more:
        called.update(more)
        heard = [vote for vote in votes if vote.agent_name in called]
        more = called_next(council, heard)
    return count_votes("", council, heard, {seat.name for seat in council.seats} - called)


def makeup(council: Council, votes: Sequence[Vote]) -> Makeup:
    models = {vote.agent_name: vote.model for vote in votes}
    prompts = {vote.agent_name: vote.prompt_sha256 for vote in votes}
    if council.stages:
        # It must not matter who was asked, so this goes by what each agent says of itself.
        models = {seat.name: models.get(seat.name) or seat.model for seat in council.seats}
        prompts = {seat.name: seat.sha256 for seat in council.seats}
    seats = tuple(s.model_copy(update={"model": models.get(s.name)}) for s in council.seats)
    # Named one by one, so that a field added to a seat later voids no policy.
    exactly: list[object] = [
        council.rule,
        council.on_split,
        council.rounds if council.on_split == "debate" else 1,
        [[s.name, s.agent, float(s.weight), s.veto, s.model, prompts.get(s.name)] for s in seats],
    ]
    if terms := council.terms():
        exactly.append(terms)
    if council.stages:
        exactly.append([[stage.seats, stage.approve_above] for stage in council.stages])
    if council.precedents and council.precedents.show:
        exactly.append(["precedents", council.precedents.show, council.precedents.share])
    return Makeup(
        **terms,
        name=council.name,
        rule=council.rule,
        on_split=council.on_split,
        seats=seats,
        stages=council.stages,
        adjusted=council.adjusted,
        sha256=hashlib.sha256(to_json(exactly)).hexdigest(),
    )
