"""`magi keys`"""

from typing import Annotated, Any

from typer import Argument, Option, Typer

from magi._cli.options import AsJson, ServerFlags

app = Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


@app.command()
def create(
    owner: Annotated[str, Option(help="Keys with the same owner share their history.")],
    scope: Annotated[
        list[str] | None, Option(help="ask (the default), read-all, approve or admin. Repeatable.")
    ] = None,
    group: Annotated[
        list[str] | None, Option(help="A group that `approvers` may name. Repeatable.")
    ] = None,
    expires: Annotated[
        str | None, Option(metavar="TIME", help="How long it lasts, such as 12h or 30d.")
    ] = None,
    rate_per_minute: Annotated[int | None, Option(help="Else MAGI_RATE_PER_MINUTE.")] = None,
    daily_usd: Annotated[float | None, Option(help="Else MAGI_DAILY_USD.")] = None,
    *,
    flags: ServerFlags,
) -> None:
    """Print a new key. From the first key on, every caller needs one."""
    from magi._cli.session.connect import call
    from magi._cli.views.terminal import err, plain

    wanted: dict[str, Any] = {
        "owner": owner,
        "scopes": _each(scope or ["ask"]),
        "rate_per_minute": rate_per_minute,
        "daily_usd": daily_usd,
    }
    # Only if they are used, since an earlier gateway refuses what it does not know.
    if group:
        wanted["groups"] = _each(group)
    if expires is not None:
        wanted["expires_in"] = expires
    key = call(flags.settings, "POST", "keys", json=wanted, repeatable=False).json()
    err.print(plain(f"Key {key['id']} for {key['owner']}. It cannot be shown again:"))
    print(key["key"])


@app.command("list")
def list_keys(as_json: AsJson = False, *, flags: ServerFlags) -> None:
    """List the keys, without their secrets."""
    from magi._cli.session.connect import call
    from magi._cli.views.terminal import out, print_json, table

    response = call(flags.settings, "GET", "keys")
    if as_json:
        return print_json(response.text)
    rows = [
        (
            key["id"],
            key["owner"],
            *(", ".join(key.get(names, ())) for names in ("scopes", "groups")),
            *((key.get(day) or "")[:10] for day in ("created", "expires", "revoked")),
        )
        for key in response.json()["keys"]
    ]
    heads = ("Id", "Owner", "Scopes", "Groups", "Created", "Expires", "Revoked")
    return out.print(table(heads, rows))


@app.command()
def revoke(
    key_id: Annotated[str, Argument(help="From `magi keys list`.")], *, flags: ServerFlags
) -> None:
    """Revoke a key, and end its open sockets."""
    from urllib.parse import quote

    from magi._cli.session.connect import call

    call(flags.settings, "DELETE", f"keys/{quote(key_id, safe='')}")
    print("Revoked.")


def _each(given: list[str]) -> list[str]:
    return [one.strip() for several in given for one in several.split(",")]
