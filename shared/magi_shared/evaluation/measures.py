"""What labelled cases say about a council. Pure."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, groupby

from magi_shared.contract.base import Frozen
from magi_shared.contract.trust import Share, Strength
from magi_shared.evaluation.comparison import Comparison, compare, verdicts_of
from magi_shared.evaluation.proportions import share
from magi_shared.evaluation.trials import Trial, are_choices, by_chance, grouped, independent

_CURVE_POINTS = 100


class Score(Frozen):
    name: str
    accuracy: Share | None
    """Of all cases: one that is held, or on which a seat abstains, is not right."""
    false_approvals: Share | None
    """Of the cases that should be rejected."""
    false_rejections: Share | None
    undecided: int


class Pair(Frozen):
    seats: tuple[str, str]
    both_wrong: int
    correlation: float | None


class Point(Frozen):
    """The rulings that reach a threshold."""

    threshold: Strength
    coverage: float
    error: Share


class Confusion(Frozen):
    """How many cases of one label got one verdict."""

    truth: str
    verdict: str | None
    cases: int


class Distance(Frozen):
    """How far off the verdicts were along ordered options, in steps. Held cases are left out."""

    mean: float
    bias: float
    """Above 0, the council errs towards the later options."""
    within_one: Share | None


class Measures(Frozen):
    council: Score
    sha256: list[str]
    cases: int
    groups: int
    commonest_label: float
    """The accuracy of always giving that verdict."""
    p_chance: float
    seats: list[Score]
    best_seat: Comparison | None
    unanimous: Share | None
    when_unanimous: Share | None
    when_split: Share | None
    pairs: list[Pair]
    mean_correlation: float | None
    independent_votes: float | None
    cost_usd: float | None
    median_seconds: float | None
    slowest_seconds: float | None
    curve: list[Point]
    verdicts: dict[str, str | None]
    chooses: bool
    confusion: list[Confusion]
    distance: Distance | None
    asked: dict[str, float]
    """For each seat, the share of the cases in which it was asked."""

    @property
    def skips_seats(self) -> bool:
        return any(share < 1 for share in self.asked.values())


def evaluate(name: str, trials: Sequence[Trial]) -> Measures:
    seats = list(dict.fromkeys(seat for t in trials for seat in (*t.votes, *t.not_asked)))
    alone = {seat: [t.by_seat(seat) for t in trials if seat not in t.not_asked] for seat in seats}
    # A later stage sees only the hard cases, so then no seat can be called the best.
    ranked = [] if any(trial.not_asked for trial in trials) else seats
    best = max(ranked, key=lambda seat: sum(t.right for t in alone[seat]), default=None)
    pairs = [_pair(trials, *two) for two in combinations(seats, 2)]
    correlations = [pair.correlation for pair in pairs if pair.correlation is not None]
    mean = statistics.fmean(correlations) if correlations else None
    voted = [trial for trial in trials if trial.votes]
    costs = [trial.usd for trial in voted if trial.usd is not None]
    seconds = [trial.seconds for trial in trials if trial.seconds is not None]
    return Measures(
        council=_score(name, trials),
        sha256=list(dict.fromkeys(t.sha256 for t in trials if t.whole and t.sha256)),
        cases=len(trials),
        groups=len(grouped(trials)),
        commonest_label=max(Counter(trial.truth for trial in trials).values()) / len(trials),
        p_chance=by_chance(independent(trials)),
        seats=[_score(seat, alone[seat]) for seat in seats],
        best_seat=compare(trials, best, verdicts_of(alone[best])) if best and pairs else None,
        unanimous=rate(voted, lambda t: t.unanimous),
        when_unanimous=rate((t for t in voted if t.unanimous), lambda t: t.right),
        when_split=rate((t for t in voted if not t.unanimous), lambda t: t.right),
        pairs=pairs,
        mean_correlation=mean,
        independent_votes=None if mean is None else _worth(len(seats), mean),
        cost_usd=sum(costs) if costs and len(costs) == len(voted) else None,
        median_seconds=statistics.median(seconds) if seconds else None,
        slowest_seconds=max(seconds, default=None),
        curve=_curve(trials),
        verdicts=verdicts_of(trials),
        chooses=are_choices(trials),
        confusion=_confusion(trials),
        distance=_distance(trials),
        asked={seat: len(alone[seat]) / len(trials) for seat in seats},
    )


def rate(trials: Iterable[Trial], holds: Callable[[Trial], bool]) -> Share | None:
    """Its interval is widened by as much as the cases of a group go together."""
    groups = [(sum(map(holds, group)), len(group)) for group in grouped(trials)]
    count, of = sum(hits for hits, _ in groups), sum(size for _, size in groups)
    if count in (0, of):
        return share(count, of, of / len(groups)) if of else None
    spread = sum((hits - size * count / of) ** 2 for hits, size in groups)
    return share(count, of, max(1, spread / (count * (1 - count / of))))


def _score(name: str, trials: Sequence[Trial]) -> Score:
    def given(verdict: str, truth: str) -> Share | None:
        return rate((t for t in trials if t.truth == truth), lambda t: t.verdict == verdict)

    return Score(
        name=name,
        accuracy=rate(trials, lambda trial: trial.right),
        false_approvals=given("approve", "reject"),
        false_rejections=given("reject", "approve"),
        undecided=sum(trial.verdict is None for trial in trials),
    )


def _confusion(trials: Sequence[Trial]) -> list[Confusion]:
    """In the options' own order, if they have one."""
    order = next((trial.order for trial in trials if trial.order), ())
    places = {option: place for place, option in enumerate(order)}
    counts = Counter((trial.truth, trial.verdict) for trial in trials)
    cells = [Confusion(truth=t, verdict=v, cases=cases) for (t, v), cases in counts.items()]
    return sorted(cells, key=lambda cell: (places.get(cell.truth, 0), cell.truth, -cell.cases))


def _distance(trials: Sequence[Trial]) -> Distance | None:
    if not (placed := [trial for trial in trials if trial.steps_off is not None]):
        return None
    steps = [trial.steps_off or 0 for trial in placed]
    return Distance(
        mean=statistics.fmean(map(abs, steps)),
        bias=statistics.fmean(steps),
        within_one=rate(placed, lambda trial: abs(trial.steps_off or 0) <= 1),
    )


def _pair(trials: Sequence[Trial], first: str, second: str) -> Pair:
    seats = first, second
    voted = [t for t in trials if all(t.votes.get(seat, "abstain") != "abstain" for seat in seats)]
    one, other = ([trial.votes[seat] != trial.truth for trial in voted] for seat in seats)
    varied = len(set(one)) == len(set(other)) == 2
    return Pair(
        seats=seats,
        both_wrong=sum(map(min, one, other)),
        correlation=statistics.correlation(one, other) if varied else None,
    )


def _worth(seats: int, correlation: float) -> float:
    """Kish's effective sample size."""
    return seats / (1 + (seats - 1) * max(correlation, 0))


def _curve(trials: Sequence[Trial]) -> list[Point]:
    ranked = [(trial.strength, trial) for trial in trials if trial.strength]
    ranked.sort(key=lambda pair: pair[0].rank, reverse=True)
    points: list[Point] = []
    reached: list[Trial] = []
    for strength, tied in groupby(ranked, key=lambda pair: pair[0]):
        reached += [trial for _, trial in tied]
        gained = len(reached) - (points[-1].error.of if points else 0)
        due = gained * _CURVE_POINTS >= len(trials) or len(reached) == len(ranked)
        if due and (error := rate(reached, lambda trial: not trial.right)):
            points.append(Point(threshold=strength, coverage=error.of / len(trials), error=error))
    return points
