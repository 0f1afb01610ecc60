"""`magi audit`"""

from typing import Annotated

from typer import Option, Typer

from magi._cli.default_command import defaulting_to
from magi._cli.options import AsJson, ServerFlags

app = Typer(
    help="List who asked, decided and changed what. `list` is the default.",
    cls=defaulting_to("list"),
)


@app.command("list")
def list_entries(
    action: Annotated[
        str | None, Option(help="Such as asked, approved, denied, overruled or deleted.")
    ] = None,
    by: Annotated[str | None, Option(help="Any part of a person's name.")] = None,
    case: Annotated[str | None, Option(help="A case's id, even a deleted one's.")] = None,
    limit: Annotated[int, Option(min=1, help="How many at most.")] = 50,
    as_json: AsJson = False,
    *,
    flags: ServerFlags,
) -> None:
    """List the audit log, newest first."""
    from magi._cli.actions.audit import listed
    from magi._cli.session.signals import run_async
    from magi._cli.views.audit import show_entries

    filters = {"action": action and action.strip().lower(), "by": by, "case_id": case}
    show_entries(run_async(listed(flags.settings, filters, limit)), as_json)


@app.command()
def verify(
    expect: Annotated[
        str | None, Option(metavar="SHA256", help="A hash that an earlier run printed.")
    ] = None,
    *,
    flags: ServerFlags,
) -> int:
    """Check that no entry is missing or changed. It exits with 1 if one is."""
    from magi._cli.actions.audit import verified
    from magi._cli.session.signals import run_async
    from magi._cli.views.audit import show_verification

    found = run_async(verified(flags.settings, expect and expect.strip().lower()))
    show_verification(*found)
    return int(bool(found.faults))
