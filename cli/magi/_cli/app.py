"""The commands, by name."""

from typing import Annotated

import typer

from magi._cli.commands import ask, backup, cases, chat, doctor, keys, models, rebuild, serve, up

app = typer.Typer(
    help="Three LLM personas vote on your question, and a judge rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    ask.ask,
    chat.chat,
    up.up,
    serve.serve,
    models.models,
    doctor.doctor,
    backup.backup,
    backup.restore,
    rebuild.rebuild,
):
    app.command()(command)
app.add_typer(cases.app, name="cases")
app.add_typer(keys.app, name="keys")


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
