"""A labelled case and what a council made of it. Pure."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from magi_shared.contract.precedents import Wording
from magi_shared.contract.result import Final
from magi_shared.contract.trust import Strength
from magi_shared.evaluation.proportions import at_most, exceeds


@dataclass(frozen=True, slots=True)
class Trial:
    """Its truth, verdict and votes are each `approve`, `reject` or the name of an option."""

    key: str
    """The same for the same case in another run."""
    group: str
    """Cases that share it are not independent."""
    truth: str
    verdict: str | None = None
    votes: Mapping[str, str] = field(default_factory=dict)
    """Of the seats that were asked."""
    not_asked: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    """The options, if they are ordered."""
    strength: Strength | None = None
    council: str | None = None
    sha256: str | None = None
    usd: float | None = None
    seconds: float | None = None
    text: Wording | None = None
    """For a council with precedents. A person's label needs none, since it is one of them."""
    departures: int = 0
    """In how many ways the council did not sit as its file says."""
    by_precedent: bool = False

    @property
    def right(self) -> bool:
        return self.verdict == self.truth

    @property
    def whole(self) -> bool:
        """Every seat that was asked voted."""
        return bool(self.votes) and "abstain" not in self.votes.values()

    @property
    def unanimous(self) -> bool:
        return self.whole and len(set(self.votes.values())) == 1

    @property
    def steps_off(self) -> int | None:
        """How far along ordered options the verdict is from the truth. Later is positive."""
        if self.verdict in self.order and self.truth in self.order:
            return self.order.index(self.verdict) - self.order.index(self.truth)
        return None

    def ruled(self, final: Final) -> Self:
        cast = {vote.agent_name: vote.answer for vote in final.agent_verdicts}
        return replace(
            self,
            verdict=final.council_answer,
            votes=cast | dict.fromkeys(final.not_cast, "abstain"),
            not_asked=tuple(final.not_asked),
            order=tuple(final.options) if final.council and final.council.ordered else (),
            strength=Strength.of(final),
            council=final.council.name if final.council else None,
            sha256=final.council.sha256 if final.council else None,
            departures=len(final.council.adjusted if final.council else ())
            + final.without_precedents,
            by_precedent=bool(final.precedents and not final.agent_verdicts),
        )

    def by_seat(self, seat: str) -> Self:
        """As if that seat had ruled alone."""
        vote = self.votes.get(seat)
        return replace(self, verdict=None if vote == "abstain" else vote)


def are_choices(trials: Iterable[Trial]) -> bool:
    return not {side for t in trials for side in (t.truth, t.verdict)} <= {
        "approve",
        "reject",
        None,
    }


def grouped(trials: Iterable[Trial]) -> list[list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.group].append(trial)
    return list(groups.values())


def independent(trials: Iterable[Trial], seed: int = 0) -> list[Trial]:
    """One of each group."""
    draw = random.Random(seed)
    return [draw.choice(group) for group in grouped(trials)]


def of_one_council(trials: Sequence[Trial]) -> tuple[list[Trial], list[str]]:
    """Those of the council as it last sat, and what to say of the others.

    A request that adjusted it has no say in which that is, unless every request did. Where a seat
    abstained, the hash says nothing.
    """
    voted = [trial for trial in trials if not trial.by_precedent]
    whole = [trial for trial in reversed(voted) if trial.whole]
    if not (latest := min(whole, key=lambda trial: trial.departures, default=None)):
        return voted, []
    usual = [t for t in voted if t.departures <= latest.departures or t.sha256 == latest.sha256]
    kept = [trial for trial in usual if trial.sha256 == latest.sha256 or not trial.whole]
    notes = []
    if adjusted := len(voted) - len(usual):
        notes.append(
            "Cases left out because their requests adjusted the council, or it sat without its "
            f"precedents: {adjusted:,}"
        )
    if others := len(usual) - len(kept):
        notes.append(
            f"Cases left out because another version of the council ruled on them: {others:,}. "
            "--ask-again puts them all to the present one"
        )
    return kept, notes


def by_chance(trials: Sequence[Trial]) -> float:
    """The p-value of a council whose verdicts have nothing to do with the truth."""
    decided = [trial for trial in trials if trial.verdict]
    if decided and are_choices(trials):
        truths = Counter[str | None](trial.truth for trial in decided)
        lucky = sum(truths[trial.verdict] for trial in decided) / len(decided) ** 2
        return at_most(sum(not trial.right for trial in decided), len(decided), 1 - lucky)

    def approved(truth: str) -> tuple[int, int]:
        verdicts = [trial.verdict for trial in decided if trial.truth == truth]
        return verdicts.count("approve"), len(verdicts)

    return exceeds(approved("approve"), approved("reject"))
