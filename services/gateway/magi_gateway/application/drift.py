"""How a council is doing under its policy. Pure, and slow to import."""

from collections.abc import Sequence

from magi_shared.contract.trust import CouncilTrust, Fit, Label, Policy, Screening, Share
from magi_shared.evaluation.proportions import at_most, differ, share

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
    in_force = share(alone, sum(screening.outcome != "void" for screening in screenings))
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
    )


def _is_evidence(label: Label, policy: Policy | None) -> bool:
    """Only an audit is: people rule on the hard cases, and volunteer the ones that went wrong."""
    current = not policy or label.asked >= policy.created
    return label.source == "audit" and label.right is not None and current


def _drift(fit: Fit, coverage: Share | None, error: Share | None) -> dict[str, str]:
    found = {}
    if error and at_most(error.of - error.count, error.of, 1 - fit.max_error) < _ALARM:
        found["error"] = (
            f"Audits found {error.count} of {error.of} rulings wrong, "
            f"and the bound is {100 * fit.max_error:g}%."
        )
    if coverage and differ((coverage.count, coverage.of), (fit.covered, fit.cases)) < _ALARM:
        found["coverage"] = (
            f"It decides {coverage.rate:.0%} of cases alone, and {fit.covered / fit.cases:.0%} "
            "was expected: the cases are not like those it was fitted on."
        )
    return found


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
    if screenings and screenings[-1].outcome == "void":
        return "void", (
            "A prompt, a model or the rule is not what the policy was fitted to, "
            "so rulings wait for a person. Calibrate again."
        )
    if drift:
        return "drifting", f"{' '.join(drift.values())} Calibrate again."
    return "active", (
        f"It decides alone with {fit.threshold} or more, where its error is at most "
        f"{100 * fit.max_error:g}%, with {100 * fit.confidence:g}% confidence."
    )
