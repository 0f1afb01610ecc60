"""`magi policy`"""

from typing import Annotated

from typer import Argument, Typer

from magi._cli.options import AsJson, ServerFlags

app = Typer(help="See and change how far each council may decide alone.", no_args_is_help=True)

Council = Annotated[str, Argument(help="A council's name.")]


@app.command()
def show(as_json: AsJson = False, *, flags: ServerFlags) -> int:
    """Coverage, observed error and drift. Exits with 1 if a policy is void or drifting."""
    from magi._cli.session.connect import call
    from magi._cli.views.terminal import out, plain, print_json, table
    from magi_shared.contract.trust import Trust

    answer = call(flags.settings, "GET", "trust")
    councils = Trust.model_validate_json(answer.content).councils
    alarming = [each for each in councils if each.state in ("void", "drifting")]
    if as_json:
        print_json(answer.text)
        return int(bool(alarming))
    rows = [
        (
            each.council,
            each.state,
            *(str(share or "–") for share in (each.coverage, each.error)),
            f"{each.labels:,}",
            f"{each.audits_waiting:,}",
        )
        for each in councils
    ]
    out.print(table(("Council", "State", "Decided alone", "Error", "Labels", "To audit"), rows))
    for each in councils:
        if each.policy:
            style = "bold red" if each in alarming else ""
            out.print(plain(f"\n{each.council}: {each.message}", style))
    return int(bool(alarming))


@app.command()
def withhold(council: Council = "default", *, flags: ServerFlags) -> None:
    """Put every ruling of a council to a person. Their rulings are labels to calibrate on."""
    from magi._cli.actions.policies import withhold_all

    withhold_all(flags.settings, council)
    print("Every ruling of this council now waits for a person.")


@app.command()
def remove(council: Council = "default", *, flags: ServerFlags) -> None:
    """Let a council decide every case alone again."""
    from magi._cli.actions.policies import path_of
    from magi._cli.session.connect import call

    call(flags.settings, "DELETE", path_of(council), repeatable=False)
    print("Removed. Cases that were withheld still wait for a person.")
