"""Options of the commands that read a table of cases."""

import re
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, BadParameter, Option

from magi._cli.ask_options import (
    OPTION_HELP,
    Ordered,
    PassMark,
    Rubric,
    choice_fields,
    rubric_fields,
)
from magi._cli.options import ENCODING_HELP, CouncilFlags

if TYPE_CHECKING:
    from pydantic import BaseModel

M = TypeVar("M", bound="BaseModel")

_STAGE = re.compile(r"\s*([^@,\s][^@]*)(?:@\s*(0?\.\d+)\s*)?")

_File = partial(Option, rich_help_panel="Reading the file")
_Asking = partial(Option, rich_help_panel="Asking the council")
_Labelled = partial(Option, rich_help_panel="Labelled cases")

Errors = Annotated[
    bool, Option("--errors", help="List the cases that were wrong, with the seats' reasons.")
]
Html = Annotated[Path | None, Option(dir_okay=False, help="Also write a report here.")]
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
    encoding: Annotated[str, _File(metavar="NAME", help=ENCODING_HELP)] = "utf-8"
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

    detach: Annotated[
        bool, _Asking("--detach", help="Leave it to the server, and print the job's id.")
    ] = False

    def order(self, kind: type[M], file: Path | None, **own: object) -> M:
        """Until it has been sent, the file has no id."""
        from pydantic import ValidationError

        from magi_shared.contract.errors import Refusal, explain

        try:
            return kind.model_validate(self._fields() | own | {"file": file and "unsent"})
        except ValidationError as error:
            raise Refusal("invalid_request", explain(error)) from None

    def _fields(self) -> dict[str, Any]:
        if self.max_cost is not None and not self.max_cost >= 0:
            raise BadParameter("--max-cost takes a number of dollars.")
        same = "question_column", "context_column", "sheet", "council", "rule", "on_split"
        return {
            **{name: getattr(self, name) for name in (*same, "encoding", "concurrency")},
            "deadline_s": self.deadline,
            "max_cost_usd": self.max_cost and min(self.max_cost, sys.float_info.max),
            **choice_fields(self.option, self.ordered),
            **rubric_fields(self.rubric, self.pass_mark),
        }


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

    def _fields(self) -> dict[str, Any]:
        same = "label_column", "seats", "group", "all_labels"
        return super()._fields() | {
            **{name: getattr(self, name) for name in same},
            "stages": list(map(_stage, self.stage or ())),
            "where": self.where or (),
        }

    def asks_again(self, flags: CouncilFlags) -> bool:
        return self.ask_again or bool(flags.model) or flags.own_files


def _stage(typed: str) -> dict[str, object]:
    if not (found := _STAGE.fullmatch(typed)):
        raise BadParameter(f"--stage takes A,B or A,B@0.9, and not {typed[:80]!r}.")
    seats = [seat.strip() for seat in found[1].split(",") if seat.strip()]
    return {"seats": seats, "approve_above": found[2] and float(found[2])}
