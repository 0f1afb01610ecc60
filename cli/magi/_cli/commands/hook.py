"""`magi hook`"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from magi._cli.default_command import defaulting_to
from magi._cli.options import AsJson, CouncilFlags, DataDir, settings_from

if TYPE_CHECKING:
    from magi._guard.guard import Options

app = Typer(
    cls=defaulting_to("run"),
    help="Guard a coding agent's tool calls. With no command it is `run`, the hook itself.",
)

_RULES = "read, project, or a file of your own rules."
Project = Annotated[Path | None, Option(help="The project's folder, if not the agent's.")]
Host = Annotated[
    Literal["claude", "codex", "gemini"], Option("--for", case_sensitive=False, help="The agent.")
]
SettingsFile = Annotated[
    Path | None, Option(dir_okay=False, help="The agent's settings, if not your own user's.")
]


@dataclass(kw_only=True)
class HookFlags:
    host: Host = "claude"
    project: Project = None
    council: Annotated[
        str | None, Option(help="guard-council with --rules, and otherwise tool-guard.")
    ] = None
    timeout: Annotated[
        float, Option(help="In seconds. Keep it 15 below the hook's own timeout.")
    ] = 45
    transcript: Annotated[bool, Option(help="Show the models what you typed to the agent.")] = True
    screen: Annotated[bool, Option(help="With --rules, ask one quick seat first.")] = True
    shadow: Annotated[bool, Option("--shadow", help="Decide and log, but do not answer.")] = False


@app.command()
def run(
    rules: Annotated[str | None, Option(help=f"Turn the ladder on: {_RULES}")] = None,
    *,
    hook: HookFlags,
    flags: CouncilFlags,
) -> None:
    """Answer the tool call on standard input with allow, deny or ask. It exits with 0."""
    import asyncio

    from magi._cli.actions.hook import Ladder
    from magi._cli.actions.hook_start import read_stdin
    from magi._guard.formats import read_input
    from magi._guard.guard import Guard

    guard = Guard(read_input(read_stdin()), _options(rules, hook, flags))
    ladder = Ladder(
        guard,
        flags.settings,
        council=hook.council,
        timeout_s=hook.timeout,
        screen=hook.screen,
        transcript=hook.transcript,
        own_files=flags.own_files,
    )
    guard.conclude(asyncio.run(ladder.decide()))


@app.command()
def install(
    rules: Annotated[str, Option(help=_RULES)] = "project",
    settings: SettingsFile = None,
    *,
    hook: HookFlags,
    flags: CouncilFlags,
) -> None:
    """Add the hook to the agent's settings, with the flags that you give here."""
    from magi._cli.actions.hook_install import install_hook

    given = {
        "for" if name == "host" else name.replace("_", "-"): value
        for group in (hook, flags)
        for name, value in asdict(group).items()
        if value != getattr(type(group), name)
    }
    checked = _options(rules, hook, flags).rules
    assert checked
    install_hook(settings, hook.host, checked, hook.timeout, given)


@app.command()
def uninstall(host: Host = "claude", settings: SettingsFile = None) -> None:
    """Take the hook out of the agent's settings."""
    from magi._cli.actions.hook_install import uninstall_hook

    uninstall_hook(settings, host)


@app.command()
def explain(
    command: Annotated[str, Argument(help="A shell command, in quotes. It is not run.")],
    rules: Annotated[str, Option(help=_RULES)] = "project",
    project: Project = None,
) -> None:
    """Say which rule applies to each part of a command, were it run in this folder."""
    from magi._cli.actions import hook_reports

    hook_reports.explain(command, _options(rules, HookFlags(project=project), CouncilFlags()))


@app.command()
def stats(data_dir: DataDir = None, as_json: AsJson = False) -> None:
    """The share, cost and wait at each step, and rules for what is always allowed."""
    from magi._cli.actions.hook_reports import show_stats

    show_stats(settings_from(None, data_dir=data_dir).data_dir, as_json)


def _options(rules: str | None, hook: HookFlags, flags: CouncilFlags) -> "Options":
    from magi._guard.guard import Options
    from magi_shared.guard.rule_files import load_rules

    settings = flags.settings
    return Options(
        data_dir=settings.data_dir,
        rules=None if rules is None else load_rules(rules),
        project=hook.project,
        host=hook.host,
        shadow=hook.shadow,
        env_file=flags.env_file,
        own_folders=(settings.agents, settings.councils),
    )
