"""What `magi eval` and `magi calibrate` do: getting a report, and showing it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from magi._cli.actions.catalogue import councils_of
from magi._cli.actions.council_versions import read_text
from magi._cli.actions.jobs import raise_if_failed
from magi._cli.exits import Exit
from magi._cli.options import CouncilFlags
from magi._cli.session.jobs import Errand, catch_up, run_job
from magi._cli.session.signals import run_async
from magi._cli.views import evaluation as view
from magi._cli.views.job_view import show_handed_over
from magi._cli.views.terminal import complain, tell
from magi_shared.batch import examining
from magi_shared.batch.file_source import FileSource
from magi_shared.batch.journal import BatchJournal, journal_at
from magi_shared.contract.errors import Refusal
from magi_shared.contract.jobs import CalibrationOrder, EvaluationOrder
from magi_shared.evaluation.report import JobReport


@dataclass(frozen=True)
class Output:
    as_json: bool
    errors: bool = False
    html: Path | None = None

    def check(self, source: Path | None = None, *, detach: bool = False) -> None:
        """Ask before any work is paid for."""
        if detach and (self.html or self.errors):
            raise Refusal("invalid_request", "Give --html and --errors to `magi jobs follow`")
        if (path := self.html) and not path.parent.is_dir():
            raise Refusal("invalid_request", f"--html: there is no folder {path.parent}")
        if path and source and path.exists() and path.samefile(source):
            raise Refusal("invalid_request", f"--html: {path} is the input")

    def show(self, report: JobReport) -> int:
        """Gives the exit code. Missing cases never pass for a verdict."""
        failures = []
        if report.counted:
            tell(f"Counting the votes of {', '.join(report.counted)}.", "dim")
        if found := report.evaluation:
            found = found if self.errors else found.model_copy(update={"errors": None})
            view.show_report(found, self.as_json)
            failures = found.failures
            if self.html:
                from magi._cli.views.evaluation_page import page

                self.html.write_text(page(found), "utf-8")
        if fitted := report.calibration:
            view.show_calibration(fitted, self.as_json)
            if fitted.declined:
                failures = [f"{fitted.declined.message} No policy was set or changed"]
        if report.policy_note:
            tell(report.policy_note)
        for note in report.notes:
            complain(note)
        if report.bad_rows:
            complain(f"Rows left out: {report.bad_rows:,}")
        if report.failed:
            complain(f"Cases with no decision, which count as not right: {report.failed:,}")
        for failure in failures:
            complain(failure)
        if report.failed:
            return Exit.NO_DECISION
        return Exit.BAD_INPUT if report.bad_rows else int(bool(failures))


def candidate_fields(path: Path | None, council: str | None, flags: CouncilFlags) -> dict[str, str]:
    """It stands in for --council, or else for the council of its name, or else for the default."""
    if not path:
        return {}
    if not council:
        known = run_async(councils_of(flags.settings, own_files=flags.own_files))
        council = next((each.name for each in known if each.name == path.stem.lower()), "default")
        tell(f"Trying {path.name} in place of the council {council}.", "dim")
    return {"candidate": read_text(path), "council": council}


def examine(
    order: EvaluationOrder | CalibrationOrder,
    paths: Mapping[str, Path | None],
    flags: CouncilFlags,
    output: Output,
    *,
    detach: bool,
) -> int:
    files = {field: path for field, path in paths.items() if path}
    baseline = examining.read_baseline(files["baseline"]) if "baseline" in files else None
    source = examining.open_source(order, files.get("file"), None)
    asked = [spec.fields for spec in examining.councils_asked(source, order)]
    if isinstance(source, FileSource) and not (asked or detach):
        # Counting the votes in a file takes no server, unless they may earn a council a policy.
        if isinstance(order, EvaluationOrder):
            return output.show(run_async(examining.evaluate(source, order, baseline)))
        if not source.labelled.batched:
            return output.show(run_async(examining.calibrate(source, order)))
    if isinstance(source, FileSource) and asked:
        source.require_questions()
    errand = Errand(order, files, asked, flags.settings, flags.own_files, detach)
    if detach:
        show_handed_over(run_async(run_job(errand, None))[0])
        return 0
    if not asked:
        return output.show(_report(errand, None))
    with journal_at(_journal_for(errand), flags.settings.model) as journal:
        run_async(catch_up(flags.settings, journal))
        if not journal.is_empty():
            tell("Going on from an earlier run.", "dim")
        report = _report(errand, journal)
        # A finished evaluation is not resumed: next time, a prompt or a model may have changed.
        journal.forget()
    return output.show(report)


def _report(errand: Errand, journal: BatchJournal | None) -> JobReport:
    job, report = run_async(run_job(errand, journal))
    raise_if_failed(job)
    if not report:
        why = job.error.message if job.error else job.status
        raise Refusal("unavailable", f"{why}. What has been ruled on is kept")
    return JobReport.model_validate_json(report)


def _journal_for(errand: Errand) -> Path:
    """One for each set of cases."""
    folder = errand.settings.data_dir / "evaluations"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path := errand.files.get("file"):
        with path.open("rb") as file:
            cases = hashlib.file_digest(file, "sha256")
    else:
        cases = hashlib.sha256(f"labels of {errand.order.council}".encode())
    cases.update(errand.order.model_dump_json(include={"sheet", "where"}).encode())
    return folder / f"{cases.hexdigest()[:16]}.journal"
