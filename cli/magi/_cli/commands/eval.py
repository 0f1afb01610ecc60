"""`magi eval`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from magi._cli.options import AsJson, CouncilFlags
from magi._cli.table_options import LabelledFile, LabelledFlags

_CI = "Failing a CI job"


def eval(
    file: LabelledFile = None,
    against: Annotated[
        str | None, Option(help="Compare with this council or, on recorded votes, these seats.")
    ] = None,
    html: Annotated[Path | None, Option(dir_okay=False, help="Also write a report here.")] = None,
    as_json: AsJson = False,
    baseline: Annotated[
        Path | None,
        Option(
            exists=True,
            dir_okay=False,
            help="An earlier --json. Fail if this run is significantly worse.",
            rich_help_panel=_CI,
        ),
    ] = None,
    min_accuracy: Annotated[float | None, Option(min=0, max=1, rich_help_panel=_CI)] = None,
    max_false_approvals: Annotated[float | None, Option(min=0, max=1, rich_help_panel=_CI)] = None,
    *,
    table: LabelledFlags,
    flags: CouncilFlags,
) -> int:
    """Measure a council on labelled cases.

    Exits with 0, or 1 for a regression or a broken limit, 2 for bad rows, 4 if cases failed.
    """
    from magi._cli.actions import evaluation
    from magi._cli.actions.trial_sources import open_source
    from magi._cli.views import evaluation as view
    from magi_shared.evaluation.report import Limits

    if html:
        evaluation.check_page(html, file)
    earlier = evaluation.read_baseline(baseline) if baseline else None
    source, spec = open_source(file, table, flags)
    limits = Limits(min_accuracy=min_accuracy, max_false_approvals=max_false_approvals)
    report = evaluation.examine(source, spec, against, earlier, limits)
    view.show_report(report, as_json)
    if html:
        from magi._cli.views.evaluation_page import page

        html.write_text(page(report), "utf-8")
    return source.close(report.failures)
