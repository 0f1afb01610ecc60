"""`magi calibrate`"""

from typing import Annotated

from typer import Option

from magi._cli import table_options as of_table
from magi._cli.options import Agents, AsJson, Councils, DataDir, EnvFile, Model, Url, settings_from


def calibrate(
    file: of_table.LabelledFile = None,
    max_error: Annotated[
        float,
        Option(
            min=0.0001,
            max=0.49,
            help="The share of the rulings that stand alone that may be wrong.",
        ),
    ] = 0.05,
    confidence: Annotated[
        float,
        Option(min=0.5, max=0.9999, help="How sure that must be."),
    ] = 0.95,
    audit_rate: Annotated[
        float,
        Option(min=0, max=1, help="The share put to people for labels."),
    ] = 0.05,
    dry_run: Annotated[bool, Option("--dry-run", help="Fit a policy, and set none.")] = False,
    as_json: AsJson = False,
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
    """Let a council decide alone only where its error is bounded. The rest waits for a person.

    Exits with 0 if a policy was fitted, 1 if none can be, 2 for bad rows, and 4 if cases failed.
    """
    from magi._cli.actions import evaluation
    from magi._cli.actions.trial_sources import CouncilSpec, open_source
    from magi._cli.session.batch_run import BatchOptions
    from magi._cli.views import evaluation as view
    from magi_shared.evaluation import fitting

    settings = settings_from(
        env_file, url=url, model=model, agents=agents, councils=councils, data_dir=data_dir
    )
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
    trials = evaluation.of_one_council(source, source.trials(spec)[1])
    found = fitting.calibrate(trials, max_error, confidence)
    view.show_calibration(found, as_json)
    if found.fit and not dry_run:
        view.tell(evaluation.put_in_force(source, trials, found.fit, audit_rate))
    refusals = [f"{found.declined.message} No policy was set or changed"] if found.declined else []
    return view.close(source, refusals)
