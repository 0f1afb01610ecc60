"""`magi approvals`"""

from typing import Annotated

from typer import Argument, Option, Typer

from magi._cli.default_command import defaulting_to
from magi._cli.options import AsJson, ServerFlags

app = Typer(help="List and answer what waits for a person.", cls=defaulting_to("list"))

Id = Annotated[str, Argument(help="From `magi approvals`.")]
Reason = Annotated[str | None, Option(help="It goes on the record. An agent is told why not.")]


@app.command("list")
def list_waiting(
    case: Annotated[str | None, Option(help="Only this case's.")] = None,
    kind: Annotated[
        list[str] | None,
        Option(help="approval, question, split, calibration, route or audit. Repeatable."),
    ] = None,
    as_json: AsJson = False,
    *,
    flags: ServerFlags,
) -> None:
    """List what waits, oldest first, with how to answer each. This is the default."""
    import asyncio

    from pydantic_core import to_json

    from magi._cli.actions.approvals import listed
    from magi._cli.session.prompts import card, commands_for, page
    from magi._cli.views.terminal import out, plain, print_json, tell

    settings = flags.settings
    found = asyncio.run(listed(settings, case, [each.strip().lower() for each in kind or ()]))
    if as_json:
        return print_json(to_json({"approvals": found}).decode())
    for pending in found:
        out.print(card(pending))
        for line in commands_for(pending, settings) or [page(pending.url, settings)]:
            out.print(plain(f"  {line}"), soft_wrap=True)
    return None if found else tell("Nothing waits for a person.")


@app.command()
def approve(id: Id, reason: Reason = None, *, flags: ServerFlags) -> None:
    """Let one tool call run, with exactly the arguments that were shown."""
    from magi._cli.actions.approvals import reply

    reply(flags.settings, "approvals", id, {"approved": True, "reason": reason}, "Approved.")


@app.command()
def deny(id: Id, reason: Reason = None, *, flags: ServerFlags) -> None:
    """Refuse one tool call. The agent goes on without it."""
    from magi._cli.actions.approvals import reply

    reply(flags.settings, "approvals", id, {"approved": False, "reason": reason}, "Denied.")


@app.command()
def answer(
    id: Id,
    text: Annotated[str, Argument(help="The answer, or - to read it.")],
    *,
    flags: ServerFlags,
) -> None:
    """Answer an agent's question."""
    from magi._cli.actions.approvals import reply
    from magi._cli.inputs import read_words

    reply(flags.settings, "inputs", id, {"output": read_words(text)}, "Answered.")
