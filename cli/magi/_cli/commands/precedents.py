"""`magi precedents`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from magi._cli.options import AsJson, CouncilFlags, Encoding

app = Typer(help="What people have decided, for a council to go by.", no_args_is_help=True)

Council = Annotated[str, Option(help="A council's name.")]


@app.command()
def add(
    file: Annotated[Path, Argument(help="A table of past decisions: CSV, TSV, XLSX or JSON.")],
    council: Council = "default",
    question_column: Annotated[str, Option(help="The column of questions.")] = "question",
    context_column: Annotated[str | None, Option(help="`context`, if there is one.")] = None,
    label_column: Annotated[str, Option(help="The column of what was decided.")] = "label",
    reason_column: Annotated[str | None, Option(help="`reason`, if there is one.")] = None,
    group: Annotated[str | None, Option(help="Rows that agree in this column are alike.")] = None,
    sheet: Annotated[str | None, Option(help="Of an XLSX file.")] = None,
    encoding: Encoding = "utf-8",
    owner: Annotated[str | None, Option(help="Whose cases they are. By default, yours.")] = None,
    *,
    flags: CouncilFlags,
) -> int:
    """Import decisions that people have made. Exits with 2 if any row cannot be used."""
    from magi._cli.actions import precedents
    from magi_shared.tables.table import Table

    columns = precedents.Columns(
        question_column, context_column, label_column, reason_column, group
    )
    rows = Table(file, label_column, sheet, encoding)
    return precedents.add(flags, council, rows, columns, owner)


@app.command("list")
def list_(
    council: Council = "default",
    limit: Annotated[int, Option(min=1, help="How many to show.")] = 20,
    as_json: AsJson = False,
    *,
    flags: CouncilFlags,
) -> None:
    """The newest precedents."""
    from magi._cli.actions import precedents

    precedents.show(flags, council, None, limit, as_json)


@app.command()
def search(
    text: Annotated[str, Argument(help="A case, in words.")],
    council: Council = "default",
    limit: Annotated[int, Option(min=1, max=50, help="How many to show.")] = 5,
    as_json: AsJson = False,
    *,
    flags: CouncilFlags,
) -> None:
    """The precedents that are most like a case."""
    from magi._cli.actions import precedents

    precedents.show(flags, council, text, limit, as_json)


@app.command()
def remove(
    ids: Annotated[list[str], Argument(help="As `list` and `search` give them.")],
    council: Council = "default",
    *,
    flags: CouncilFlags,
) -> None:
    """Stop going by these precedents. A case keeps its label."""
    from magi._cli.actions import precedents

    precedents.remove(flags, council, ids)
