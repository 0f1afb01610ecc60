"""`magi inbox`"""

from typing import Annotated, Literal

from typer import Argument, Option, Typer

from magi._cli.default_command import defaulting_to
from magi._cli.options import AgentFlags, AsJson, Encoding, ServerFlags
from magi._cli.waiting_flags import WaitingFlags

app = Typer(help="Put anything in, and see what waits for you.", cls=defaulting_to("waiting"))

InputId = Annotated[str, Argument(help="An input's id, from `magi inbox`.")]
Kinds = Literal["inputs", "todos", "features", "bugs", "leads", "projects", "tasks", "notes"]


@app.command()
def waiting(as_json: AsJson = False, *, wanted: WaitingFlags, flags: ServerFlags) -> None:
    """Show what waits for you, the most urgent first, and how to answer. This is the default."""
    from magi._cli.actions.waiting import show_inbox

    show_inbox(flags.settings, wanted, as_json)


@app.command()
def audit(
    mark: Annotated[Literal["right", "wrong"], Argument(case_sensitive=False)],
    cases: Annotated[list[str], Argument(help="Cases that wait for an audit, or - to read them.")],
    note: Annotated[str | None, Option(help="Why.")] = None,
    as_json: AsJson = False,
    *,
    flags: ServerFlags,
) -> int:
    """Mark several audited rulings right, or wrong. Exits with 2 if any could not be marked."""
    from magi._cli.actions.approvals import mark_audits
    from magi._cli.inputs import read_words

    ids = [id for each in cases for id in read_words(each, None).replace(",", " ").split()]
    return mark_audits(flags.settings, ids, {"right": mark == "right", "note": note}, as_json)


@app.command()
def add(
    content: Annotated[str | None, Argument(help="Anything, or - to read it.")] = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
    *,
    flags: AgentFlags,
) -> int:
    """Put something in, and see what comes of it. Exits with 3 if it waits, and 4 if it failed."""
    from magi._cli.actions import inbox
    from magi._cli.inputs import read_asked
    from magi_shared.contract.request import new_id

    said = {"content": read_asked(content, None, "text", encoding)["question"], "id": new_id()}
    return inbox.act(
        flags.settings, "intake/input", said, as_json, bool(flags.model or flags.agents)
    )


@app.command()
def confirm(
    input_id: InputId,
    intent: Annotated[str | None, Option("--as", help="Another intent than the guess.")] = None,
    as_json: AsJson = False,
    *,
    flags: AgentFlags,
) -> int:
    """Send an input on its way."""
    from magi._cli.actions import inbox

    word = {"action": "correct" if intent else "confirm", "intent": intent}
    path = f"intake/{inbox.checked(input_id)}/confirm"
    return inbox.act(flags.settings, path, word, as_json, bool(flags.model or flags.agents))


@app.command()
def reroute(
    input_id: Annotated[str, Argument(help="An input's id, from `magi inbox list inputs`.")],
    intent: Annotated[str, Option("--as", help="What it should have been taken for.")],
    as_json: AsJson = False,
    *,
    flags: AgentFlags,
) -> int:
    """Send an input to another agent, and withdraw what the first one made of it."""
    from magi._cli.actions import inbox

    word = {"action": "reroute", "intent": intent}
    path = f"intake/{inbox.checked(input_id)}/confirm"
    return inbox.act(flags.settings, path, word, as_json, bool(flags.model or flags.agents))


@app.command()
def discard(input_id: InputId, as_json: AsJson = False, *, flags: ServerFlags) -> int:
    """Throw away an input that waits for confirmation."""
    from magi._cli.actions import inbox

    path = f"intake/{inbox.checked(input_id)}/confirm"
    return inbox.act(flags.settings, path, {"action": "discard"}, as_json)


@app.command()
def todo(
    todo_id: Annotated[str, Argument(help="From `magi inbox`.")],
    action: Annotated[str, Argument(help="approve, reject or send-back a review; else done.")],
    comment: Annotated[str | None, Option("--comment", "-m", help="What should change.")] = None,
    as_json: AsJson = False,
    *,
    flags: AgentFlags,
) -> int:
    """Answer a todo."""
    from magi._cli.actions import inbox

    word = {"action": action, "comment": comment}
    path = f"todos/{inbox.checked(todo_id)}/answer"
    return inbox.act(flags.settings, path, word, as_json, bool(flags.model or flags.agents))


@app.command("list")
def list_records(
    kinds: Annotated[Kinds, Argument(case_sensitive=False)],
    status: Annotated[str | None, Option(help="Only those with this status.")] = None,
    search: Annotated[str | None, Option("--search", "-q", help="Words that must occur.")] = None,
    limit: Annotated[int, Option(min=1, max=200)] = 50,
    as_json: AsJson = False,
    *,
    flags: ServerFlags,
) -> None:
    """List records, newest first."""
    from magi._cli.actions import inbox

    inbox.show_records(
        flags.settings, kinds, {"status": status, "q": search, "limit": limit}, as_json
    )


@app.command()
def show(
    record_id: Annotated[str, Argument(help="Such as FEAT-1A2B3C4D, or an input's id.")],
    as_json: AsJson = False,
    *,
    flags: ServerFlags,
) -> None:
    """Show one record, whole."""
    from magi._cli.actions import inbox

    inbox.show_record(flags.settings, record_id, as_json)
