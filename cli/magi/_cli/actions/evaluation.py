"""The steps of `magi eval` and `magi calibrate`, between reading and showing."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from magi._cli.actions.policies import set_policy
from magi._cli.actions.trial_sources import CouncilSpec, TrialSource
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.contract.trust import Fit
from magi_shared.evaluation.comparison import Verdicts, compare
from magi_shared.evaluation.measures import evaluate
from magi_shared.evaluation.report import FORMAT, EvaluationReport, Limits, failures, findings
from magi_shared.evaluation.trials import Trial


class _Baseline(Frozen):
    format: int
    verdicts: dict[str, str | None]


def check_page(path: Path, source: Path | None) -> None:
    if not path.parent.is_dir():
        raise Refusal("invalid_request", f"--html: there is no folder {path.parent}")
    if source and path.exists() and path.samefile(source):
        raise Refusal("invalid_request", f"--html: {path} is the input")


def read_baseline(path: Path) -> Verdicts:
    try:
        baseline = _Baseline.model_validate_json(path.read_text("utf-8-sig"))
    except (ValidationError, UnicodeDecodeError):
        message = f"{path} is not what `magi eval --json` prints, in UTF-8"
        raise Refusal("invalid_request", message) from None
    if baseline.format > FORMAT:
        raise Refusal("invalid_request", f"{path} is from a later release. Upgrade MAGI")
    return baseline.verdicts


def examine(
    source: TrialSource,
    spec: CouncilSpec,
    against: str | None,
    baseline: Verdicts | None,
    limits: Limits,
) -> EvaluationReport:
    name, trials = source.trials(spec)
    if not trials:
        told = ". ".join(["No case of this council has a label to go by", *source.notes])
        raise Refusal("invalid_request", f"{told}. Give a FILE, or see `magi label --help`")
    ours = evaluate(name, trials)
    against = against or (spec.seats if spec.stages else None)
    other = evaluate(*source.rival(spec, against)) if against else None
    comparisons = [compare(trials, other.council.name, other.verdicts)] if other else []
    since = None if baseline is None else compare(trials, "the baseline", baseline)
    if since and not since.cases:
        raise Refusal("invalid_request", "The baseline has none of these cases")
    comparisons += filter(None, [since])
    return EvaluationReport(
        **dict(ours),
        source=source.name,
        other=other,
        comparisons=comparisons,
        findings=list(findings(ours, comparisons)),
        failures=list(failures(ours, since, limits)),
    )


def of_one_council(source: TrialSource, trials: Sequence[Trial]) -> list[Trial]:
    """Those of the council as it last sat. Where a seat abstained, the hash says nothing."""
    latest = next((trial.sha256 for trial in reversed(trials) if trial.whole), None)
    kept = [trial for trial in trials if trial.sha256 == latest or not trial.whole]
    if others := len(trials) - len(kept):
        source.notes.append(
            f"Cases left out because another version of the council ruled on them: {others:,}. "
            "--ask-again puts them all to the present one"
        )
    return kept


def put_in_force(source: TrialSource, trials: Sequence[Trial], fit: Fit, audit_rate: float) -> str:
    """Set the policy, and say so, or say why not."""
    council = next((trial.council for trial in trials if trial.whole), None)
    if not (council and fit.council_sha256):
        return "These votes name no council of MAGI's, so no policy was set."
    if source.bad_rows or source.failed:
        return "No policy was set: the cases that are missing may be the hard ones."
    set_policy(source.run.settings, council, fit, audit_rate)
    return (
        f"The policy is in force for {council} ({fit.council_sha256[:12]}), "
        f"and {100 * audit_rate:g}% of its rulings will be put to people for labels."
    )
