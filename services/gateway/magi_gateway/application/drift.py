"""How a council is doing under its policy. Pure, and slow to import."""

from collections.abc import Iterator, Sequence

from magi_shared.contract.trust import (
    CouncilTrust,
    Fit,
    Label,
    Policy,
    PrecedentRung,
    Screening,
    Share,
)
from magi_shared.evaluation.proportions import at_most, differ, share
from magi_shared.evaluation.trials import Trial, grouped, of_one_council

_ALARM = 0.01
"""The chance of a false alarm at one look."""


def assess(
    council: str,
    policy: Policy | None,
    screenings: Sequence[Screening],
    labels: Sequence[Label],
    audits_waiting: int,
) -> CouncilTrust:
    alone = sum(screening.outcome == "alone" for screening in screenings)
    audited = [label for label in labels if _is_evidence(label, policy)]
    error = share(sum(not label.right for label in audited), len(audited))
    in_force = [screening for screening in screenings if screening.outcome != "void"]
    drift = _drift(policy.fit, in_force, error) if policy and policy.fit else {}
    state, message = _state(policy, screenings, drift)
    return CouncilTrust(
        council=council,
        state=state,
        message=message,
        policy=policy,
        coverage=share(alone, len(screenings)),
        error=error,
        drift=list(drift),
        labels=len(labels),
        sampled_labels=sum(label.sampled for label in labels),
        audits_waiting=audits_waiting,
        usable_labels=_usable(labels),
    )


def _usable(labels: Sequence[Label]) -> int:
    trials = (
        Trial(label.case_id, label.request_sha256, label.answer).ruled(label.final)
        for label in sorted(labels, key=lambda label: label.asked)
        if label.sampled
    )
    return len(grouped(of_one_council([trial for trial in trials if not trial.departures])[0]))


def _is_evidence(label: Label, policy: Policy | None) -> bool:
    """Only an audit is: people rule on the hard cases, and volunteer the ones that went wrong."""
    current = not policy or label.asked >= policy.created
    return label.source == "audit" and label.right is not None and current


def _drift(fit: Fit, screenings: Sequence[Screening], error: Share | None) -> dict[str, str]:
    found = {}
    if error and at_most(error.of - error.count, error.of, 1 - fit.max_error) < _ALARM:
        found["error"] = (
            f"Audits found {error.count} of {error.of} rulings wrong, "
            f"and the bound is {100 * fit.max_error:g}%."
        )
    for who, decided, fitted in _coverages(fit, screenings):
        if (
            decided
            and differ((sum(decided), len(decided)), (fitted.covered, fitted.cases)) < _ALARM
        ):
            found["coverage"] = (
                f"{who} {sum(decided) / len(decided):.0%} of cases alone, and "
                f"{fitted.covered / fitted.cases:.0%} was expected: the cases are not like those "
                "it was fitted on."
            )
    return found


def _coverages(
    fit: Fit, screenings: Sequence[Screening]
) -> Iterator[tuple[str, list[bool], Fit | PrecedentRung]]:
    """For the seats and for precedents: whether they decided each case that reached them."""
    if fit.covers_seats:
        heard = [each.outcome == "alone" for each in screenings if not each.by_precedent]
        yield "Its seats decide" if fit.rung else "It decides", heard, fit
    if fit.rung:
        yield "Precedents decide", [each.by_precedent for each in screenings], fit.rung


def _state(
    policy: Policy | None, screenings: Sequence[Screening], drift: dict[str, str]
) -> tuple[str, str]:
    if not policy:
        return (
            "uncalibrated",
            "It has no policy, so its rulings stand with no bound on their error.",
        )
    if not (fit := policy.fit):
        return "withholding", "Every ruling is put to a person."
    heard = [screening for screening in screenings if not screening.by_precedent]
    if heard and heard[-1].outcome == "void":
        what = "the rule or the set of precedents" if fit.precedents else "the rule"
        return "void", (
            f"A prompt, a model{',' if fit.precedents else ' or'} {what} is not what the policy "
            "was fitted to, so rulings wait for a person. Calibrate again."
        )
    if drift:
        return "drifting", f"{' '.join(drift.values())} Calibrate again."
    ways = ["by precedent"] if fit.rung else []
    ways += [f"with {fit.threshold} or more"] if fit.covers_seats else []
    return "active", (
        f"It decides alone {', or '.join(ways)}, where its error is at most "
        f"{100 * fit.max_error:g}%, with {100 * fit.confidence:g}% confidence."
    )
