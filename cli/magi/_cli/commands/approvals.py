"""`magi approvals`"""

from typing import Annotated

from typer import Argument, Option, Typer

from magi._cli.default_command import defaulting_to
from magi._cli.options import AsJson, Encoding, ServerFlags
from magi._cli.waiting_flags import WaitingFlags

app = Typer(help="List and answer what waits for a person.", cls=defaulting_to("list"))

Id = Annotated[str, Argument(help="From `magi approvals`.")]
Reason = Annotated[str | None, Option(help="It goes on the record. An agent is told why not.")]


@app.command("list")
def list_waiting(as_json: AsJson = False, *, wanted: WaitingFlags, flags: ServerFlags) -> None:
    """List what waits, the most urgent first, with how to answer each. This is the default."""
    from magi._cli.actions.waiting import show_approvals

    show_approvals(flags.settings, wanted, as_json)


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
    encoding: Encoding = "utf-8",
    *,
    flags: ServerFlags,
) -> None:
    """Answer an agent's question."""
    from magi._cli.actions.approvals import reply
    from magi._cli.inputs import read_words

    reply(flags.settings, "inputs", id, {"output": read_words(text, encoding)}, "Answered.")
