"""One bound over precedents and seats together. Pure.

Precedents take a case first, and the seats get what they leave. If each is wrong in at most a
given share of what it decides, then so are both. They divide the risk between them.
"""

from collections.abc import Sequence

from magi_shared.contract.councils import Council
from magi_shared.contract.precedents import PrecedentCalibration
from magi_shared.contract.trust import Fit, Strength
from magi_shared.domain.precedents import why_not_decide
from magi_shared.evaluation.fitting import Calibration, Declined, calibrate
from magi_shared.evaluation.proportions import fewest_to_bound
from magi_shared.evaluation.trials import Trial, grouped


def precedents_risk(
    council: Council, trials: Sequence[Trial], max_error: float, confidence: float
) -> float:
    """All of it, where the seats have too few labels to make any use of a half."""
    if why_not_decide(council):
        return 0
    half = (1 - confidence) / 2
    return half if len(grouped(trials)) >= fewest_to_bound(max_error, 1 - half) else 1 - confidence


def calibrate_ladder(
    precedents: PrecedentCalibration,
    left_over: Sequence[Trial],
    max_error: float,
    confidence: float,
    risk_spent: float,
) -> Calibration:
    """`left_over` are the labelled cases that those precedents would leave to the seats."""
    if risk_spent < 1 - confidence:
        seats = calibrate(left_over, max_error, confidence + risk_spent)
    else:
        seats = _untested(len(left_over), fewest_to_bound(max_error, (1 + confidence) / 2))
    fit = _fit(precedents, seats, max_error, confidence)
    told = [precedents.message]
    if fit:
        told += [_of_seats(seats), _promise(fit)]
    found = {"fit": fit, "declined": None if fit else _why_not(precedents, seats)}
    return seats.model_copy(update=found | {"precedents": precedents, "ladder": told})


def _untested(labels: int, fewest: int) -> Calibration:
    message = f"The seats have voted on too few labelled cases: it takes at least {fewest:,}."
    declined = Declined(code="too_few_labels", message=message, labels_needed=fewest)
    return Calibration(labels=labels, fit=None, declined=declined, rungs=[])


def _fit(
    precedents: PrecedentCalibration, seats: Calibration, max_error: float, confidence: float
) -> Fit | None:
    if seats.fit:
        return seats.fit.model_copy(update={"confidence": confidence, "precedents": precedents.fit})
    if not (rung := precedents.fit.rung):
        return None
    return Fit(
        **rung.model_dump(include={"cases", "covered", "errors"}),
        # It is no council's hash, so not even a release without precedents lets the seats rule.
        council_sha256=precedents.fit.terms_sha256,
        max_error=max_error,
        confidence=confidence,
        threshold=Strength(agreement=1, confidence=1),
        precedents=precedents.fit.model_copy(update={"alone": True}),
    )


def _why_not(precedents: PrecedentCalibration, seats: Calibration) -> Declined | None:
    if seats.rungs or precedents.declined == "barred":
        return seats.declined
    message = "Neither the precedents nor the seats have shown that they can decide alone."
    return Declined.model_validate({"code": precedents.declined, "message": message})


def _of_seats(seats: Calibration) -> str:
    if fit := seats.fit:
        return (
            f"Of the cases that reach the seats, they may decide {fit.covered / fit.cases:.0%}, "
            f"with {fit.threshold} behind a ruling. This rests on {seats.labels:,} labels."
        )
    assert seats.declined
    return f"Every other case goes to the seats, and then to a person. {seats.declined.message}"


def _promise(fit: Fit) -> str:
    return (
        f"With {100 * fit.confidence:g}% confidence, at most {100 * fit.max_error:g}% of all the "
        "rulings that stand alone are wrong."
    )
