"""The kinds of ballot. Pure."""

from magi_shared.contract.councils import Council
from magi_shared.domain.ballots.choice import Choice
from magi_shared.domain.ballots.kind import BallotKind
from magi_shared.domain.ballots.rubric import Rubric
from magi_shared.domain.ballots.yes_no import YesNo


def kind_of(council: Council) -> BallotKind:
    kind = Choice if council.options else Rubric if council.rubric else YesNo
    return kind(council)
