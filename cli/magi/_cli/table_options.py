"""Options of the commands that read a table of cases."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_FILE, _ASKING, _LABELLED = "Reading the file", "Asking the council", "Labelled cases"

QuestionColumn = Annotated[str, Option(help="Holds the questions.", rich_help_panel=_FILE)]
ContextColumn = Annotated[
    str | None, Option(help="Holds material to judge. `context` by default.", rich_help_panel=_FILE)
]
Sheet = Annotated[str | None, Option(help="Of a workbook with several.", rich_help_panel=_FILE)]
LabelColumn = Annotated[str, Option(help="Holds the right verdicts.", rich_help_panel=_FILE)]

CouncilName = Annotated[str | None, Option(help="A named council.", rich_help_panel=_ASKING)]
Rule = Annotated[str | None, Option(help="majority or unanimous.", rich_help_panel=_ASKING)]
OnSplit = Annotated[str | None, Option(help="rule, debate or human.", rich_help_panel=_ASKING)]
Deadline = Annotated[
    float | None, Option(help="Seconds for each case. 180 by default.", rich_help_panel=_ASKING)
]
Concurrency = Annotated[
    int, Option(min=1, max=512, help="How many cases are open at once.", rich_help_panel=_ASKING)
]
MaxCost = Annotated[
    float | None,
    Option(
        min=0,
        metavar="USD",
        help="Stop before spending more, interrupted runs included.",
        rich_help_panel=_ASKING,
    ),
]


LabelledFile = Annotated[
    Path | None,
    Argument(
        exists=True,
        dir_okay=False,
        help="Labelled questions or recorded votes. Else the labels that people have given.",
    ),
]
Seats = Annotated[
    str | None,
    Option(metavar="A,B,C", help="The columns of recorded votes.", rich_help_panel=_LABELLED),
]
Where = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=VALUE", help="Only these rows.", rich_help_panel=_LABELLED),
]
Group = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="Rows that share this are not independent.",
        rich_help_panel=_LABELLED,
    ),
]
AllLabels = Annotated[
    bool,
    Option(
        "--all-labels",
        help="With no FILE: also people's labels that are not a random sample.",
        rich_help_panel=_LABELLED,
    ),
]
AskAgain = Annotated[
    bool,
    Option(
        "--ask-again",
        help="Put the cases to the council as it is now, though they have votes.",
        rich_help_panel=_LABELLED,
    ),
]
