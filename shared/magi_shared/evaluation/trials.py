"""A labelled case and what a council made of it. Pure."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from magi_shared.contract.result import Final
from magi_shared.contract.trust import SIDE_OF, Side, Strength
from magi_shared.evaluation.proportions import exceeds


@dataclass(frozen=True, slots=True)
class Trial:
    key: str
    """The same for the same case in another run."""
    group: str
    """Cases that share it are not independent."""
    truth: Side
    verdict: Side | None = None
    votes: Mapping[str, str] = field(default_factory=dict)
    strength: Strength | None = None
    council: str | None = None
    sha256: str | None = None
    usd: float | None = None
    seconds: float | None = None

    @property
    def right(self) -> bool:
        return self.verdict == self.truth

    @property
    def whole(self) -> bool:
        """Every seat voted."""
        return bool(self.votes) and "abstain" not in self.votes.values()

    @property
    def unanimous(self) -> bool:
        return self.whole and len(set(self.votes.values())) == 1

    def ruled(self, final: Final) -> Self:
        cast = {vote.agent_name: vote.verdict for vote in final.agent_verdicts}
        return replace(
            self,
            verdict=SIDE_OF.get(final.council_verdict or final.verdict),
            votes=cast | dict.fromkeys(final.not_cast, "abstain"),
            strength=Strength.of(final),
            council=final.council.name if final.council else None,
            sha256=final.council.sha256 if final.council else None,
        )

    def by_seat(self, seat: str) -> Self:
        """As if that seat had ruled alone."""
        return replace(self, verdict=_SIDES.get(self.votes.get(seat, "")))


_SIDES: dict[str, Side] = {"approve": "approve", "reject": "reject"}


def grouped(trials: Iterable[Trial]) -> list[list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.group].append(trial)
    return list(groups.values())


def independent(trials: Iterable[Trial], seed: int = 0) -> list[Trial]:
    """One of each group."""
    draw = random.Random(seed)
    return [draw.choice(group) for group in grouped(trials)]


def by_chance(trials: Sequence[Trial]) -> float:
    """The p-value of a council that approves the good cases no more often than the bad."""

    def approved(truth: Side) -> tuple[int, int]:
        verdicts = [trial.verdict for trial in trials if trial.truth == truth and trial.verdict]
        return verdicts.count("approve"), len(verdicts)

    return exceeds(approved("approve"), approved("reject"))
