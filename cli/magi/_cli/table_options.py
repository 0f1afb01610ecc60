"""Options of the commands that read a table of cases."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from magi._cli.ask_options import (
    OPTION_HELP,
    Ordered,
    PassMark,
    Rubric,
    choice_fields,
    rubric_fields,
)

_File = partial(Option, rich_help_panel="Reading the file")
_Asking = partial(Option, rich_help_panel="Asking the council")
_Labelled = partial(Option, rich_help_panel="Labelled cases")

LabelledFile = Annotated[
    Path | None,
    Argument(
        exists=True,
        dir_okay=False,
        help="Labelled questions or recorded votes. Else the labels that people have given.",
    ),
]


@dataclass(kw_only=True)
class TableFlags:
    question_column: Annotated[str, _File(help="Holds the questions.")] = "question"
    context_column: Annotated[
        str | None, _File(help="Holds material to judge. `context` by default.")
    ] = None
    sheet: Annotated[str | None, _File(help="Of a workbook with several.")] = None
    council: Annotated[str | None, _Asking(help="A named council.")] = None
    rule: Annotated[str | None, _Asking(help="majority, unanimous or median.")] = None
    on_split: Annotated[str | None, _Asking(help="rule, debate or human.")] = None
    deadline: Annotated[float | None, _Asking(help="Seconds for each case. 180 by default.")] = None
    concurrency: Annotated[
        int, _Asking(min=1, max=512, help="How many cases are open at once.")
    ] = 8
    max_cost: Annotated[
        float | None,
        _Asking(min=0, metavar="USD", help="Stop before spending more, interrupted runs included."),
    ] = None
    option: Annotated[list[str] | None, Option(help=OPTION_HELP, rich_help_panel="The ballot")] = (
        None
    )
    ordered: Ordered = False
    rubric: Rubric = None
    pass_mark: PassMark = None

    def ballot_fields(self) -> dict[str, Any]:
        return choice_fields(self.option, self.ordered) | rubric_fields(self.rubric, self.pass_mark)


@dataclass(kw_only=True)
class LabelledFlags(TableFlags):
    label_column: Annotated[str, _File(help="Holds the right verdicts.")] = "label"
    seats: Annotated[
        str | None, _Labelled(metavar="A,B,C", help="The columns of recorded votes.")
    ] = None
    stage: Annotated[
        list[str] | None,
        _Labelled(
            metavar="A,B",
            help="In place of --seats, once for each stage. A,B@0.9 may approve alone above 0.9.",
        ),
    ] = None
    where: Annotated[
        list[str] | None, _Labelled(metavar="COLUMN=VALUE", help="Only these rows.")
    ] = None
    group: Annotated[
        str | None, _Labelled(metavar="COLUMN", help="Rows that share this are not independent.")
    ] = None
    all_labels: Annotated[
        bool,
        _Labelled(
            "--all-labels", help="With no FILE: also people's labels that are not a random sample."
        ),
    ] = False
    ask_again: Annotated[
        bool,
        _Labelled(
            "--ask-again", help="Put the cases to the council as it is now, though they have votes."
        ),
    ] = False
