"""`magi sessions`"""

from typing import Annotated

from typer import Argument, Typer

from magi._cli.options import AsJson, ServerFlags

app = Typer(help="See who is signed in to the console, and sign them out.", no_args_is_help=True)


@app.command("list")
def list_sessions(as_json: AsJson = False, *, flags: ServerFlags) -> None:
    """List the sessions that are in force."""
    from magi._cli.session.connect import call
    from magi._cli.views.terminal import out, print_json, table

    response = call(flags.settings, "GET", "sessions")
    if as_json:
        return print_json(response.text)
    rows = [
        (s["name"], s["owner"], ", ".join(s["scopes"]), s["expires"][:16].replace("T", " "))
        for s in response.json()["sessions"]
    ]
    shown = table(("Name", "Owner", "Scopes", "Expires (UTC)"), rows)
    # An owner is there to be copied, so it stays on one line.
    shown.columns[1].no_wrap = True
    return out.print(shown)


@app.command()
def revoke(
    person: Annotated[str, Argument(help="A name or an owner, from `magi sessions list`.")],
    *,
    flags: ServerFlags,
) -> None:
    """End all of a person's sessions, and their open sockets."""
    from magi._cli.session.connect import call

    ended = call(flags.settings, "DELETE", "sessions", params={"person": person}).json()["ended"]
    print(f"Sessions ended: {ended}. They can sign in again while the provider lets them.")
