"""The commands. Each module in `commands` has a function of its own name, or a group, `app`."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from magi._cli import commands

app = typer.Typer(
    help="Three LLM personas vote on your question, and a judge rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for found in iter_modules(commands.__path__):
    module = import_module(f"{commands.__name__}.{found.name}")
    if group := getattr(module, "app", None):
        app.add_typer(group, name=found.name)
    else:
        app.command(found.name)(getattr(module, found.name))
app.command()(import_module(f"{commands.__name__}.backup").restore)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"magi {version('magi-council')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None: ...
