"""`magi labels`"""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from magi._cli.options import ServerFlags

app = Typer(help="Export the labels that people have given.", no_args_is_help=True)


@app.command()
def export(
    out: Annotated[
        Path,
        Option("--out", "-o", dir_okay=False, help=".jsonl is exact. Or .csv, .tsv or .xlsx."),
    ],
    council: Annotated[str, Option(help="Whose cases.")] = "default",
    all_labels: Annotated[
        bool, Option("--all-labels", help="Also those that are not a random sample.")
    ] = False,
    *,
    flags: ServerFlags,
) -> None:
    """Write each labelled case with its context and its votes, in a file that `magi eval` reads."""
    from magi._cli.actions import labels
    from magi._cli.session.signals import run_async

    run_async(labels.export(flags.settings, council, out, every=all_labels))
