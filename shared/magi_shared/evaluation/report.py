"""An evaluation put into words and tables, the same for the terminal and the page. Pure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import Field

from magi_shared.contract.base import Frozen
from magi_shared.contract.trust import Share
from magi_shared.evaluation.comparison import SIGNIFICANT, Comparison, Contrast
from magi_shared.evaluation.fitting import Calibration
from magi_shared.evaluation.measures import Measures, Score

FORMAT = 1
_PAIRS_SHOWN = 10
_WIDEST_MATRIX = 8


class SeatVote(Frozen):
    name: str
    vote: str
    reason: str


class Mistake(Frozen):
    """A case that the council did not get right."""

    row: int | None
    case_id: str | None
    question: str
    label: str
    verdict: str | None
    seats: list[SeatVote]


class EvaluationReport(Measures):
    """What `magi eval --json` prints, and `--baseline` reads."""

    format: int = FORMAT
    source: str
    other: Measures | None
    comparisons: list[Comparison]
    findings: list[str]
    failures: list[str]
    """Why a CI job should fail."""
    errors: list[Mistake] | None = Field(None, exclude_if=lambda errors: errors is None)


class JobReport(Frozen):
    """What an evaluation or a calibration comes to, with what to say beside the figures."""

    format: int = FORMAT
    evaluation: EvaluationReport | None = None
    calibration: Calibration | None = None
    policy_set: bool = False
    policy_note: str | None = None
    counted: list[str]
    """The columns that were taken for seats, where none were named."""
    notes: list[str]
    bad_rows: int
    failed: int

    @property
    def summary(self) -> str:
        if found := self.evaluation:
            accuracy = _shown(found.council.accuracy)
            return f"{found.council.name} is right in {accuracy} of {found.cases:,} cases"
        declined = self.calibration and self.calibration.declined
        return declined.message if declined else self.policy_note or "A policy can be set"


class Limits(Frozen):
    min_accuracy: float | None = None
    max_false_approvals: float | None = None


class Grid(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


def findings(of: Measures, comparisons: Sequence[Comparison]) -> Iterator[str]:
    accuracy = _rate(of.council.accuracy)
    if of.commonest_label == 1:
        yield "Every case has the same label, so a council that always says that would do as well."
    elif of.p_chance > SIGNIFICANT:
        yield f"The council has not done better than chance (p = {of.p_chance:.2g})."
    elif accuracy <= of.commonest_label:
        yield f"Always giving the same verdict would do as well: {of.commonest_label:.1%}."
    if of.best_seat:
        yield _against_best_seat(of, of.best_seat)
    if distance := of.distance:
        lean = "later" if distance.bias > 0 else "earlier"
        yield (
            f"A choice is {distance.mean:.2f} steps off on average, and within one step in "
            f"{distance.within_one} of the decided cases."
            + (
                f" It leans {abs(distance.bias):.2f} steps to the {lean} options."
                * bool(distance.bias)
            )
        )
    if of.skips_seats:
        later = ", ".join(f"{seat} in {share:.1%}" for seat, share in of.asked.items() if share < 1)
        yield f"The stages asked {later} of the cases. Such a seat is measured on those alone."
    elif of.independent_votes and of.mean_correlation is not None:
        yield (
            f"The seats' errors have a mean correlation of {of.mean_correlation:.2f}, so "
            f"{len(of.seats)} seats are worth about {of.independent_votes:.1f} independent votes."
        )
    if len(of.sha256) > 1:
        yield f"These cases were ruled by {len(of.sha256)} versions of the council, mixed here."
    for each in comparisons:
        told = f"Against {each.against}, on {each.cases:,} cases. Accuracy: {_said(each.accuracy)}."
        yield told if of.chooses else f"{told} False approvals: {_said(each.false_approvals)}."


def failures(of: Measures, baseline: Comparison | None, limits: Limits) -> Iterator[str]:
    accuracy, approvals = _rate(of.council.accuracy), _rate(of.council.false_approvals)
    if limits.min_accuracy is not None and accuracy < limits.min_accuracy:
        yield f"Accuracy is {accuracy:.1%}, below {limits.min_accuracy:.1%}"
    if (most := limits.max_false_approvals) is not None:
        if not of.council.false_approvals:
            yield "No case is labelled reject, so false approvals cannot be measured"
        elif approvals > most:
            yield f"False approvals are {approvals:.1%}, above {most:.1%}"
    if baseline and baseline.regressed:
        yield f"The council has regressed against {baseline.against}"


def headline(report: EvaluationReport) -> str:
    groups = f" in {report.groups:,} groups" if report.groups < report.cases else ""
    return f"{report.source}: {report.cases:,} cases{groups}. Intervals are 95%."


def grids(report: EvaluationReport) -> Iterator[Grid]:
    councils = [report, *filter(None, [report.other])]
    scores = [*(each.council for each in councils), *report.seats]
    if report.chooses:
        rows = [(s.name, _shown(s.accuracy), f"{s.undecided:,}") for s in scores]
        yield Grid("Accuracy", ("", "Accuracy", "Undecided"), rows)
        yield _confusions(report)
    else:
        columns = "", "Accuracy", "False approvals", "False rejections", "Undecided"
        yield Grid("Accuracy", columns, [_scored(score) for score in scores])
    if any(each.skips_seats for each in councils):
        rows = [
            (e.council.name, _shown(e.council.accuracy), f"{sum(e.asked.values()):.2f}")
            for e in councils
        ]
        yield Grid("Accuracy against cost", ("", "Accuracy", "Seats asked a case"), rows)
    yield Grid(
        "Agreement",
        ("", "Unanimous", "Right if unanimous", "Right if split"),
        [
            (e.council.name, _shown(e.unanimous), _shown(e.when_unanimous), _shown(e.when_split))
            for e in councils
        ],
    )
    if pairs := sorted(report.pairs, key=lambda p: -(p.correlation or 0))[:_PAIRS_SHOWN]:
        rows = [
            (" and ".join(p.seats), _as("{:.2f}", p.correlation), f"{p.both_wrong:,}")
            for p in pairs
        ]
        yield Grid("Errors in common", ("", "Correlation", "Both wrong"), rows)
    if any(each.cost_usd is not None or each.median_seconds for each in councils):
        headings = "", "Cost", "A case", "Median time", "Slowest"
        yield Grid("Cost and time", headings, [_spending(each) for each in councils])


def _confusions(of: Measures) -> Grid:
    """A matrix or, with too many options for one, the commonest mistakes."""
    counts = {(cell.truth, cell.verdict): cell.cases for cell in of.confusion}
    truths = list(dict.fromkeys(truth for truth, _ in counts))
    options = list(dict.fromkeys([*truths, *(verdict for _, verdict in counts if verdict)]))
    if len(options) > _WIDEST_MATRIX:
        mistakes = sorted((c for c in of.confusion if c.truth != c.verdict), key=lambda c: -c.cases)
        listed = [(c.truth, c.verdict or "(held)", f"{c.cases:,}") for c in mistakes[:_PAIRS_SHOWN]]
        return Grid("Commonest mistakes", ("Label", "Chosen", "Cases"), listed)
    rows = [[t, *(f"{counts.get((t, v), 0):,}" for v in (*options, None))] for t in truths]
    return Grid("Confusion matrix", ("Label ↓  Chosen →", *options, "(held)"), rows)


def _against_best_seat(of: Measures, best: Comparison) -> str:
    ours = _rate(of.council.accuracy)
    its = next(_rate(seat.accuracy) for seat in of.seats if seat.name == best.against)
    if its >= ours:
        how = "as well as" if its == ours else "better than"
        return f"{best.against} alone does {how} the council: {its:.1%} against {ours:.1%}."
    figures = f"{ours:.1%} against {its:.1%}, p = {best.accuracy.p_better:.2g}"
    if best.accuracy.improved:
        return f"The council does better than its best seat, {best.against}: {figures}."
    return f"{best.against} alone may do as well: the council's lead could be chance ({figures})."


def _said(contrast: Contrast) -> str:
    word = "worse" if contrast.regressed else "better" if contrast.improved else "no clear change"
    p = min(contrast.p_better, contrast.p_worse)
    return f"{word} (better on {contrast.better}, worse on {contrast.worse}, p = {p:.2g})"


def _scored(score: Score) -> tuple[str, ...]:
    rates = score.accuracy, score.false_approvals, score.false_rejections
    return score.name, *map(_shown, rates), f"{score.undecided:,}"


def _spending(of: Measures) -> tuple[str, ...]:
    costs = of.cost_usd, of.cost_usd and of.cost_usd / of.cases
    times = of.median_seconds, of.slowest_seconds
    return (
        of.council.name,
        *(_as("${:,.4f}", c) for c in costs),
        *(_as("{:.2f} s", t) for t in times),
    )


def _rate(share: Share | None) -> float:
    return share.rate if share else 0


def _shown(share: Share | None) -> str:
    return str(share) if share else "–"


def _as(form: str, number: float | None) -> str:
    return "–" if number is None else form.format(number)
