"""Options of the commands that put questions to a council."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from magi._cli.options import Encoding, Wait

_Ballot = partial(Option, rich_help_panel="The ballot")

OPTION_HELP = "An option to choose from, as NAME or as 'NAME: what it means'. Repeatable."

Ordered = Annotated[bool, _Ballot("--ordered", help="The options form a scale, in that order.")]
Rubric = Annotated[
    Path | None,
    _Ballot(
        exists=True, dir_okay=False, help="Score by this YAML file's `rubric` and `pass_mark`."
    ),
]
PassMark = Annotated[float | None, _Ballot(help="From 0 to 1, in place of the file's.")]


@dataclass(kw_only=True)
class CaseFlags:
    context: Annotated[
        str | None, Option(metavar="FILE", help="Material to judge, or - to read it.")
    ] = None
    attach: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Text, an image or a PDF. Repeatable.")
    ] = None
    encoding: Encoding = "utf-8"
    council: Annotated[str | None, Option(help="One from `magi councils`.")] = None
    rule: Annotated[
        str | None, Option(help="majority, unanimous or median. Else the council's.")
    ] = None
    on_split: Annotated[str | None, Option(help="rule, debate or human. Else the council's.")] = (
        None
    )
    early: Annotated[bool, Option("--early", help="Close once the other votes cannot matter.")] = (
        False
    )
    deadline: Annotated[float | None, Option(help="In seconds. 180 by default.")] = None
    conversation: Annotated[str | None, Option(help="The conversation to continue.")] = None
    case_id: Annotated[
        str | None, Option(help="The same id and request again gives the same case.")
    ] = None
    metadata: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="To find the case by. No model sees it. Repeatable."),
    ] = None
    wait: Wait = False

    def fields(self) -> dict[str, Any]:
        """Of the request, but for what must first be read."""
        given = {
            "council": self.council,
            "rule": self.rule,
            "on_split": self.on_split,
            "early": self.early or None,
            "deadline_s": self.deadline,
            "conversation_id": self.conversation,
            "case_id": self.case_id,
            "metadata": _as_map(self.metadata) if self.metadata else None,
        }
        return {name: value for name, value in given.items() if value is not None}


def _as_map(pairs: list[str]) -> dict[str, str]:
    metadata = dict(pair.split("=", 1) for pair in pairs if "=" in pair)
    if len(metadata) < len(pairs):
        raise BadParameter("give each --metadata as KEY=VALUE, and each key once.")
    return metadata


def choice_fields(options: list[str] | None, ordered: bool) -> dict[str, Any]:
    parts = (option.partition(": ") for option in options or ())
    listed = [{"name": name, "description": description} for name, _, description in parts]
    return {key: value for key, value in {"options": listed, "ordered": ordered}.items() if value}


def rubric_fields(file: Path | None, pass_mark: float | None) -> dict[str, Any]:
    marked: dict[str, Any] = {} if pass_mark is None else {"pass_mark": pass_mark}
    if not file:
        return marked
    from magi_shared.contract.ballots import RubricFile
    from magi_shared.yaml_files import read_file

    return read_file(file, RubricFile, **marked).model_dump()
