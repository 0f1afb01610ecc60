"""`magi agents`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from magi._cli.default_command import defaulting_to
from magi._cli.options import Agents, AsJson, DataDir, EnvFile, ServerFlags, Url, settings_from

app = Typer(help="List, add, check, pause and resume agents.", cls=defaulting_to("list"))

Name = Annotated[str, Argument(help="An agent's name.")]


@app.command("list")
def list_agents(
    as_json: AsJson = False,
    agents: Agents = None,
    url: Url = None,
    data_dir: DataDir = None,
    env_file: EnvFile = None,
) -> None:
    """List a running server's agents, or those that one would run. This is the default."""
    from magi._cli.actions import agents as action

    action.show(
        settings_from(env_file, url=url, agents=agents, data_dir=data_dir), bool(agents), as_json
    )


@app.command()
def new(name: Name, agents: Agents = None, env_file: EnvFile = None) -> None:
    """Write a file for a new agent, in the folder --agents or else in ./agents."""
    from magi._cli.actions import agents as action

    action.create(name, settings_from(env_file, agents=agents).agents or Path("agents"))


@app.command()
def check(
    folder: Annotated[Path | None, Argument(help="Else --agents.")] = None,
    agents: Agents = None,
    env_file: EnvFile = None,
) -> None:
    """Read a folder of agent files as a server would. A mistake is shown with its line."""
    from magi._cli.actions import agents as action

    action.check(folder or settings_from(env_file, agents=agents).agents)


@app.command()
def pause(name: Name, *, flags: ServerFlags) -> None:
    """Stop an agent after its current step. Its work waits."""
    from magi._cli.actions import agents as action

    action.switch(flags.settings, name, "pause")


@app.command()
def resume(name: Name, *, flags: ServerFlags) -> None:
    """Let a paused agent work again."""
    from magi._cli.actions import agents as action

    action.switch(flags.settings, name, "resume")
