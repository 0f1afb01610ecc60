"""The steps of an evaluation and of a calibration."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from magi_shared.batch.file_source import FileSource
from magi_shared.batch.label_source import LabelSource
from magi_shared.batch.sources import CouncilSpec, Server, TrialSource
from magi_shared.contract.base import Frozen
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal
from magi_shared.contract.jobs import CalibrationOrder, EvaluationOrder, LabelledOrder
from magi_shared.contract.trust import Fit
from magi_shared.decoding import Undecodable, decode
from magi_shared.evaluation import fitting, measures
from magi_shared.evaluation.comparison import Verdicts, compare
from magi_shared.evaluation.report import (
    FORMAT,
    EvaluationReport,
    JobReport,
    Limits,
    failures,
    findings,
)
from magi_shared.evaluation.trials import Trial, of_one_council


class _Baseline(Frozen):
    format: int
    verdicts: dict[str, str | None]


def read_baseline(path: Path) -> Verdicts:
    try:
        baseline = _Baseline.model_validate_json(decode(path.read_bytes()))
    except (ValidationError, Undecodable):
        message = f"{path} is not what `magi eval --json` prints"
        raise Refusal("invalid_request", message) from None
    if baseline.format > FORMAT:
        raise Refusal("invalid_request", f"{path} is from a later release. Upgrade MAGI")
    return baseline.verdicts


def open_source(order: LabelledOrder, path: Path | None, server: Server | None) -> TrialSource:
    if order.seats and order.stages:
        raise Refusal("invalid_request", "Give --seats or --stage, and not both")
    if order.options and any(stage.approve_above is not None for stage in order.stages):
        raise Refusal("invalid_request", "A choice approves nothing, so no stage can screen it")
    if isinstance(order, EvaluationOrder) and order.candidate:
        # Recorded votes may be of any earlier version, and it is compared with the present one.
        order = order.model_copy(update={"ask_again": True})
    return FileSource(order, path, server) if path else LabelSource(order, server)


def councils_asked(source: TrialSource, order: LabelledOrder) -> list[CouncilSpec]:
    """Those of the order's panels whose votes are not recorded."""
    spec = CouncilSpec.of(order)
    rival = _rival(source, spec, order.against) if isinstance(order, EvaluationOrder) else None
    return [each for each in (spec, rival) if each and source.asks(each)]


async def evaluate(
    source: TrialSource,
    order: EvaluationOrder,
    baseline: Verdicts | None,
    candidate: Council | None = None,
) -> JobReport:
    spec = CouncilSpec.of(order, candidate)
    rival = _rival(source, spec, order.against)
    if candidate and not rival and await source.server.has_council(candidate.name):
        rival = replace(spec, candidate=None)
    panel = await source.panel(spec)
    if not panel.trials:
        told = ". ".join(["No case of this council has a label to go by", *source.notes])
        raise Refusal("invalid_request", f"{told}. Give a FILE, or see `magi label --help`")
    errors = await source.mistakes(panel)
    theirs = await source.panel(rival) if rival else None

    def measure() -> EvaluationReport:
        ours, trials = measures.evaluate(panel.name, panel.trials), panel.trials
        other, comparisons = None, []
        if rival and theirs:
            other = measures.evaluate(rival.seats or theirs.name, theirs.trials)
            comparisons.append(compare(trials, other.council.name, other.verdicts))
        since = None if baseline is None else compare(trials, "the baseline", baseline)
        if since and not since.cases:
            raise Refusal("invalid_request", "The baseline has none of these cases")
        comparisons += filter(None, [since])
        limits = Limits.model_validate(order, from_attributes=True)
        return EvaluationReport(
            **dict(ours),
            source=source.name,
            other=other,
            comparisons=comparisons,
            findings=list(findings(ours, comparisons)),
            failures=list(failures(ours, since, limits)),
            errors=errors,
        )

    return source.report(evaluation=await asyncio.to_thread(measure))


async def calibrate(source: TrialSource, order: CalibrationOrder) -> JobReport:
    spec = CouncilSpec.of(order)
    trials, notes = of_one_council((await source.panel(spec)).trials)
    source.notes += notes
    bound = order.max_error, order.confidence
    if council := _council_of(trials, spec):
        found = await source.server.calibrate(council, trials, *bound)
    else:
        found = await asyncio.to_thread(fitting.calibrate, trials, *bound)
    if not found.fit or order.dry_run:
        return source.report(calibration=found)
    done, note = await _put_in_force(source, council, found.fit, order.audit_rate)
    return source.report(calibration=found, policy_set=done, policy_note=note)


def _rival(source: TrialSource, spec: CouncilSpec, against: str | None) -> CouncilSpec | None:
    named = against or (spec.seats if spec.stages else None)
    return source.rival(spec, named) if named else None


def _council_of(trials: Sequence[Trial], spec: CouncilSpec) -> str | None:
    """With no votes at all, a council's precedents may still earn it a policy."""
    if not trials:
        return spec.request().council
    return next((trial.council for trial in trials if trial.whole), None)


async def _put_in_force(
    source: TrialSource, council: str | None, fit: Fit, audit_rate: float
) -> tuple[bool, str]:
    """Set the policy, and say so, or say why not."""
    if not council or not (fit.council_sha256 or fit.precedents):
        return False, "These votes name no council of MAGI's, so no policy was set."
    if source.bad_rows or source.failed:
        return False, "No policy was set: the cases that are missing may be the hard ones."
    await source.server.set_policy(council, fit, audit_rate)
    sat = f" ({fit.council_sha256[:12]})" if fit.council_sha256 else ""
    return True, (
        f"The policy is in force for {council}{sat}, "
        f"and {100 * audit_rate:g}% of its rulings will be put to people for labels."
    )
