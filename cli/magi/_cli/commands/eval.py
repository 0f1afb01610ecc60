"""`magi eval`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from magi._cli import table_options as of_table
from magi._cli.options import Agents, AsJson, Councils, DataDir, EnvFile, Model, Url, settings_from

_CI = "Failing a CI job"


def eval(
    file: of_table.LabelledFile = None,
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
    label_column: of_table.LabelColumn = "label",
    question_column: of_table.QuestionColumn = "question",
    context_column: of_table.ContextColumn = None,
    sheet: of_table.Sheet = None,
    seats: of_table.Seats = None,
    where: of_table.Where = None,
    group: of_table.Group = None,
    all_labels: of_table.AllLabels = False,
    ask_again: of_table.AskAgain = False,
    council: of_table.CouncilName = None,
    rule: of_table.Rule = None,
    on_split: of_table.OnSplit = None,
    deadline: of_table.Deadline = None,
    concurrency: of_table.Concurrency = 8,
    max_cost: of_table.MaxCost = None,
    url: Url = None,
    model: Model = None,
    agents: Agents = None,
    councils: Councils = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> int:
    """Measure a council on labelled cases.

    Exits with 0, or 1 for a regression or a broken limit, 2 for bad rows, 4 if cases failed.
    """
    from magi._cli.actions import evaluation
    from magi._cli.actions.trial_sources import CouncilSpec, open_source
    from magi._cli.session.batch_run import BatchOptions
    from magi._cli.views import evaluation as view
    from magi_shared.evaluation.report import Limits

    settings = settings_from(
        env_file, url=url, model=model, agents=agents, councils=councils, data_dir=data_dir
    )
    if html:
        evaluation.check_page(html, file)
    earlier = evaluation.read_baseline(baseline) if baseline else None
    spec = CouncilSpec(seats, council, rule, on_split, deadline)
    source = open_source(
        file,
        BatchOptions(
            settings, concurrency, max_cost, own_files=bool(agents or councils), trial=True
        ),
        spec,
        ask_again=ask_again or bool(model or agents or councils),
        all_labels=all_labels,
        label=label_column,
        question=question_column,
        context=context_column,
        sheet=sheet,
        where=where or (),
        group=group,
    )
    limits = Limits(min_accuracy=min_accuracy, max_false_approvals=max_false_approvals)
    report = evaluation.examine(source, spec, against, earlier, limits)
    view.show_report(report, as_json)
    if html:
        from magi._cli.views.evaluation_page import page

        html.write_text(page(report), "utf-8")
    return view.close(source, report.failures)
