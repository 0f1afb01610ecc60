"""`magi cases`"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from magi._cli.exits import Exit
from magi._cli.options import (
    AsJson,
    CouncilFlags,
    Format,
    ServerFlags,
    format_from,
)

app = Typer(help="List, show, wait for, cancel, export and delete cases.", no_args_is_help=True)

CaseId = Annotated[str, Argument(help="From `magi cases list`.")]
Search = Annotated[str | None, Option("--search", "-q", help="Words that must all occur.")]
Status = Annotated[str | None, Option(help="running, waiting, completed, failed or cancelled.")]
Split = Annotated[bool | None, Option("--split/--no-split", help="The seats did not all agree.")]


@dataclass(kw_only=True)
class FilterFlags:
    search: Search = None
    verdict: Annotated[str | None, Option(help="approved, rejected, chosen or held.")] = None
    mode: Annotated[str | None, Option(help="judge, chat, followup or task.")] = None
    status: Status = None
    split: Split = None
    since: Annotated[str | None, Option(help="A date or a time, in this machine's zone.")] = None
    until: Annotated[str | None, Option(help="The same. That day is included.")] = None
    conversation: Annotated[str | None, Option(help="A conversation's id.")] = None
    council: Annotated[str | None, Option(help="The council that was asked.")] = None
    metadata: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="As the request gave it. Repeatable.")
    ] = None

    def by_field(self) -> dict[str, object]:
        names = {"search": "q", "conversation": "conversation_id"}
        given = asdict(self) | {"metadata": self.metadata or []}
        return {names.get(flag, flag): value for flag, value in given.items()}


@app.command("list")
def list_cases(
    limit: Annotated[int, Option(min=1, help="How many at most.")] = 20,
    cursor: Annotated[str | None, Option(help="Go on from an earlier `next_cursor`.")] = None,
    as_json: AsJson = False,
    *,
    wanted: FilterFlags,
    flags: ServerFlags,
) -> None:
    """List cases, newest first."""
    from magi._cli.actions import cases
    from magi._cli.session.signals import run_async
    from magi._cli.views.cases import table_of
    from magi._cli.views.terminal import err, out, print_json

    filters = cases.filters_from(**wanted.by_field(), cursor=cursor)
    page = run_async(cases.listed(flags.settings, filters, limit))
    if as_json:
        print_json(page.model_dump_json())
    elif not page.cases:
        err.print("No case matches." if filters else "There are no cases yet.")
    else:
        out.print(table_of(page.cases, out.width))
        if page.next_cursor:
            err.print("There are more: raise --limit.", style="dim")


@app.command()
def show(case_id: CaseId, as_json: AsJson = False, *, flags: ServerFlags) -> None:
    """Show a case's question, votes and ruling. It exits with 0 whatever the ruling."""
    from magi._cli.actions.cases import path_of
    from magi._cli.session.connect import call
    from magi._cli.views.cases import whole
    from magi._cli.views.terminal import out, print_json
    from magi_shared.contract.result import Result

    response = call(flags.settings, "GET", path_of(case_id))
    if as_json:
        print_json(response.text)
    else:
        out.print(whole(Result.model_validate_json(response.content)))


@app.command()
def wait(
    case_id: CaseId,
    choice: Annotated[
        bool, Option("--choice", help="The case is a choice: end as `magi choose` would.")
    ] = False,
    format: Format = None,
    as_json: AsJson = False,
    *,
    flags: CouncilFlags,
) -> Exit:
    """Follow a case until it closes, and exit as `magi ask` would. Ctrl-C leaves it as it is."""
    from magi._cli.actions.ask import await_case
    from magi._cli.session.signals import run_async
    from magi._cli.views.output import screen_for, show_choice, show_result
    from magi._cli.views.terminal import complain

    format = format_from(format, as_json)
    screen = screen_for(format, choosing=choice)
    result = run_async(await_case(flags.settings, case_id.strip(), screen))
    if result.final and result.final.choice and not choice:
        complain("A choice approves nothing. Pass --choice to exit with 0 on one")
    return (show_choice if choice else show_result)(result, format)


@app.command()
def cancel(case_id: CaseId, *, flags: ServerFlags) -> None:
    """Stop a case or a task that is running or waiting."""
    from magi._cli.actions.ask import cancel_case
    from magi._cli.session.signals import run_async

    run_async(cancel_case(flags.settings, case_id.strip()))
    print("Cancelled.")


@app.command()
def export(
    case_id: Annotated[str | None, Argument(help="Else every case that matches.")] = None,
    format: Annotated[
        str | None, Option(help="json, csv or markdown. Else by the file's suffix, or json.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", dir_okay=False, help="Else standard output.")
    ] = None,
    context: Annotated[bool, Option("--context", help="Include what was judged.")] = False,
    *,
    wanted: FilterFlags,
    flags: ServerFlags,
) -> None:
    """Export one case or many: as JSON, as CSV, or as decision records in Markdown."""
    from magi._cli.actions import cases
    from magi._cli.session.signals import run_async

    filters = cases.filters_from(**wanted.by_field())
    if case_id is not None and filters:
        raise BadParameter("Give a case's id or filters, and not both.")
    path = "export" if case_id is None else f"{cases.path_of(case_id)}/export"
    asked = filters | {"format": cases.format_from(format, output)}
    asked |= {"context": True} if context else {}
    with cases.destination(output) as write:
        run_async(cases.export(flags.settings, path, asked, write))


@app.command()
def delete(
    case_id: CaseId,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    *,
    flags: ServerFlags,
) -> None:
    """Remove a closed case from the log and the database, for good."""
    from typer import Abort, confirm

    from magi._cli.actions import cases
    from magi._cli.session.connect import call
    from magi._cli.session.signals import run_async
    from magi._cli.views.cases import headline
    from magi._cli.views.terminal import complain, err, plain
    from magi_shared.contract.result import Result

    path, settings = cases.path_of(case_id), flags.settings
    if not yes:
        # The data folder is not held while a person thinks.
        result = Result.model_validate_json(call(settings, "GET", path).content)
        err.print(plain(headline(result.question), "bold"), no_wrap=True, overflow="ellipsis")
        try:
            confirm("Delete this case for good?", abort=True, err=True)
        except Abort:
            complain("Nothing was deleted. Pass --yes to delete without being asked")
            raise
    run_async(cases.delete(settings, path))
    print("Deleted.")
