"""`magi councils`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Option, Typer

from magi._cli.options import AsJson, Councils, DataDir, EnvFile, ServerFlags, Url, settings_from

app = Typer(help="List the councils that --council may name, or change one on a live server.")

Council = Annotated[str, Argument(help="A council's name.")]


@app.callback(invoke_without_command=True)
def list_councils(
    context: Context,
    as_json: AsJson = False,
    url: Url = None,
    councils: Councils = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> None:
    if context.invoked_subcommand:
        if as_json or url or councils or data_dir or env_file:
            raise BadParameter(f"put the options after `{context.invoked_subcommand}`.")
        return
    from pydantic_core import to_json

    from magi._cli.actions.catalogue import councils_of, described
    from magi._cli.session.signals import run_async
    from magi._cli.views.terminal import out, print_json

    settings = settings_from(env_file, url=url, councils=councils, data_dir=data_dir)
    found = run_async(councils_of(settings, own_files=councils is not None))
    if as_json:
        print_json(to_json({"councils": found}).decode())
    else:
        out.print(*map(described, found), sep="\n\n")


@app.command()
def show(
    council: Council,
    version: Annotated[int | None, Argument(min=0, help="By default, the one in force.")] = None,
    *,
    flags: ServerFlags,
) -> None:
    """Print a council as a file to edit."""
    from magi._cli.actions.council_versions import history_of, text_of
    from magi._cli.views.terminal import harmless, print_utf8

    print_utf8(harmless(text_of(history_of(flags.settings, council), version)).removesuffix("\n"))


@app.command()
def put(
    council: Council,
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="A council's file.")],
    note: Annotated[str | None, Option(help="What changed, and why.")] = None,
    *,
    flags: ServerFlags,
) -> None:
    """Put a new version of a council in force, with no restart."""
    from magi._cli.actions.council_versions import change, read_text

    change(flags.settings, council, "versions", {"text": read_text(file), "note": note})


@app.command()
def history(council: Council, as_json: AsJson = False, *, flags: ServerFlags) -> None:
    """List a council's versions, and say which is in force."""
    from magi._cli.actions.council_versions import history_of, show_history
    from magi._cli.views.terminal import print_json

    found = history_of(flags.settings, council)
    if as_json:
        print_json(found.model_dump_json())
    else:
        show_history(found)


@app.command()
def rollback(
    council: Council,
    version: Annotated[
        int | None,
        Argument(min=0, help="0 is the gatekeeper's file. By default, what was in force before."),
    ] = None,
    *,
    flags: ServerFlags,
) -> None:
    """Put an earlier version of a council back in force."""
    from magi._cli.actions.council_versions import change

    change(flags.settings, council, "rollback", {"version": version})
