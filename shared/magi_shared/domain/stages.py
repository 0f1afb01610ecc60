"""Which seats of a council with stages are still worth asking. Pure."""

from collections.abc import Sequence

from magi_shared.contract.councils import Council
from magi_shared.contract.result import Vote
from magi_shared.domain.ballots import kind_of


def first_called(council: Council) -> tuple[str, ...]:
    """Where a split is debated or goes to a person, any one vote may matter, so all are asked."""
    if council.stages and council.on_split == "rule":
        return council.stages[0].seats
    return tuple(seat.name for seat in council.seats)


def called_next(council: Council, votes: Sequence[Vote]) -> tuple[str, ...]:
    """Once every seat that was called has answered. Empty if the ruling is known."""
    heard = {vote.agent_name for vote in votes}
    if kind_of(council).is_settled(votes):
        return ()
    if _screen_approves(council, votes):
        return tuple(seat.name for seat in council.seats if seat.veto and seat.name not in heard)
    unheard = (tuple(name for name in stage.seats if name not in heard) for stage in council.stages)
    return next(filter(None, unheard), ())


def passes_screen(council: Council, votes: Sequence[Vote]) -> bool:
    """Whether these votes approve the case without the others."""
    heard = {vote.agent_name for vote in votes}
    return _screen_approves(council, votes) and all(
        s.name in heard for s in council.seats if s.veto
    )


def _screen_approves(council: Council, votes: Sequence[Vote]) -> bool:
    """A whole stage is sure enough, and no seat that was asked stands in the way."""
    if any(vote.verdict != "approve" for vote in votes):
        return False
    sure = {vote.agent_name: vote.confidence or 0 for vote in votes}
    return any(
        all(sure.get(name, 0) > stage.approve_above for name in stage.seats)
        for stage in council.stages
        if stage.approve_above is not None
    )
