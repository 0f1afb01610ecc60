"""`magi task`"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from magi._cli.commands import cases
from magi._cli.default_command import defaulting_to
from magi._cli.exits import Exit
from magi._cli.options import (
    AsJson,
    CouncilFlags,
    Encoding,
    ServerFlags,
    Wait,
)

app = Typer(
    help='Give an agent a long job, and steer it. To start one: magi task "Review src"',
    cls=defaulting_to("start"),
)

TaskId = Annotated[str, Argument(help="From `magi task list`.")]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="DIR", help="Save its files there at the end.")
]
Force = Annotated[bool, Option("--force", help="Save into a folder that is not empty.")]
Detach = Annotated[bool, Option("--detach", "-d", help="Print its id, and leave it running.")]


@dataclass(kw_only=True)
class WatchFlags:
    output: Output = None
    force: Force = False
    detach: Detach = False
    wait: Wait = False
    as_json: AsJson = False


@app.command()
def start(
    goal: Annotated[str | None, Argument(help="What to do, or - to read it.")] = None,
    agent: Annotated[str | None, Option(help="Who does it. worker by default.")] = None,
    criterion: Annotated[
        list[str] | None, Option("--criterion", "-c", help="What counts as done. Repeatable.")
    ] = None,
    budget: Annotated[float | None, Option(help="In US dollars. 10 by default.")] = None,
    max_steps: Annotated[int | None, Option(help="500 by default.")] = None,
    deadline: Annotated[float | None, Option(help="In seconds. A day by default.")] = None,
    context: Annotated[
        str | None, Option(metavar="FILE", help="Text to show it, or - to read it.")
    ] = None,
    file: Annotated[
        list[Path] | None, Option("--file", "-f", help="A file or folder to give it. Repeatable.")
    ] = None,
    snapshot: Annotated[
        str | None, Option(metavar="ID[@STEP]", help="Go on from where another task stood.")
    ] = None,
    encoding: Encoding = "utf-8",
    *,
    watching: WatchFlags,
    flags: CouncilFlags,
) -> Exit:
    """Start a task and watch it. This is the default, so `start` may be left out.

    Exits with 0 when it is done, 2 for bad input, 3 if it waits for a person, and 4 if it failed.
    """
    from magi._cli.actions import tasks
    from magi._cli.inputs import read_asked
    from magi._cli.session.signals import run_async
    from magi_shared.contract.request import to_request

    given = {
        "mode": "task",
        "agent": agent,
        "success_criteria": criterion,
        "budget_usd": budget,
        "max_steps": max_steps,
        "deadline_s": deadline,
        "snapshot": snapshot,
    }
    fields = {name: value for name, value in given.items() if value is not None}
    request = to_request(fields | read_asked(goal, context, "goal", encoding))
    options = tasks.TaskOptions(flags.settings, flags.own_files, **asdict(watching))
    return run_async(tasks.start(options, request, file or []))


@app.command("resume", help="Let a paused task go on, and watch it.")
@app.command("follow", help="Watch a task from its start, and answer what it asks.")
def rejoin(invoked: Context, task_id: TaskId, *, watching: WatchFlags, flags: CouncilFlags) -> Exit:
    from magi._cli.actions import tasks
    from magi._cli.session.signals import run_async

    options = tasks.TaskOptions(flags.settings, flags.own_files, **asdict(watching))
    return run_async(tasks.rejoin(options, task_id.strip(), resume=invoked.info_name == "resume"))


@app.command()
def pause(task_id: TaskId, *, flags: ServerFlags) -> None:
    """Hold a task before its next step. It then spends nothing, and its deadline stands still."""
    from magi._cli.actions.cases import path_of
    from magi._cli.session.connect import call

    call(flags.settings, "POST", f"{path_of(task_id)}/pause")
    print("It pauses before its next step.")


@app.command()
def message(
    task_id: TaskId,
    text: Annotated[str, Argument(help="What to tell it, or - to read it.")],
    encoding: Encoding = "utf-8",
    *,
    flags: ServerFlags,
) -> None:
    """Tell a running or paused task something."""
    from magi._cli.actions.cases import path_of
    from magi._cli.inputs import read_words
    from magi._cli.session.connect import call

    settings, note = flags.settings, read_words(text, encoding)
    call(settings, "POST", f"{path_of(task_id)}/message", json={"content": note}, repeatable=False)
    print("It hears this before its next step.")


app.command("cancel", help="Stop a task for good. Its files and checkpoints are kept.")(
    cases.cancel
)


@app.command("list")
def list_tasks(
    limit: Annotated[int, Option(min=1, help="How many at most.")] = 20,
    as_json: AsJson = False,
    *,
    flags: ServerFlags,
) -> None:
    """List tasks, newest first."""
    cases.list_cases(limit, as_json=as_json, wanted=cases.FilterFlags(mode="task"), flags=flags)


@app.command()
def files(task_id: TaskId, as_json: AsJson = False, *, flags: ServerFlags) -> None:
    """List a task's files."""
    from pydantic_core import to_json

    from magi._cli.actions.tasks import files_of
    from magi._cli.session.signals import run_async
    from magi._cli.views.terminal import out, print_json, table

    found = run_async(files_of(flags.settings, task_id))
    if as_json:
        print_json(to_json({"files": found}).decode())
    else:
        rows = [(f"{f.seat or ''}{f.path}", f"{f.size:,}", str(f.version)) for f in found]
        out.print(table(("File", "Bytes", "Version"), rows))


@app.command()
def download(
    task_id: TaskId,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where to save them.")],
    paths: Annotated[list[str] | None, Argument(help="Files or folders. Else all.")] = None,
    force: Force = False,
    *,
    flags: ServerFlags,
) -> None:
    """Save a task's files, whether it is running, done or failed."""
    from magi._cli.actions import task_files, tasks
    from magi._cli.session.signals import run_async

    settings = flags.settings
    task_files.check_destination(output, force=force)
    run_async(tasks.download(settings, task_id, output, paths or []))
