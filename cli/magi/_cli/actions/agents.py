"""What `magi agents` does."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from magi._cli.session.connect import call, find_running
from magi._cli.session.signals import run_async
from magi._cli.views.terminal import one_line, out, plain, print_json, table
from magi._connection import Connection
from magi_persona.config.agent_files import RESERVED, load_agents
from magi_persona.prompting import prompt
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.request import AgentName
from magi_shared.settings import Settings


def show(settings: Settings, from_files: bool, as_json: bool) -> None:
    running = None if from_files and not settings.url else run_async(_board(settings))
    agents = running or [
        agent.model_dump(include={"name", "role"})
        | {"model": agent.allowed_models(settings)[0], "intents": list(agent.intents)}
        | {"status": "offline"}
        for agent in load_agents(settings.agents)
    ]
    if as_json:
        return print_json(to_json({"agents": agents}).decode())
    rows = [
        (a["name"].lower(), _doing(a), one_line(a["role"]), a["model"], ", ".join(a["intents"]))
        for a in agents
    ]
    return out.print(table(("Agent", "Status", "Role", "Model", "Intents"), rows))


def create(typed: str, folder: Path) -> None:
    name = _name(typed)
    taken = [agent.name for agent in load_agents(None)]
    if name.upper() in (*taken, *RESERVED):
        hint = "To change a built-in agent, write a file of its name with only the keys that differ"
        raise Refusal("conflict", f"The name {name} is taken. {hint}")
    path = folder / f"{name}.yaml"
    if any(found.stem.lower() == name for found in folder.glob("*.[yY]*[lL]")):
        raise Refusal("conflict", f"{folder} has a file for {name} already")
    folder.mkdir(parents=True, exist_ok=True)
    intent = f"{name.replace('-', '_')}_request"
    path.write_text(prompt("new_agent").format(name=name, intent=intent).strip() + "\n", "utf-8")
    out.print(plain(f"Wrote {path}. Edit it, then run: magi up --agents {folder}"), soft_wrap=True)


def check(folder: Path | None) -> None:
    if not folder:
        raise Refusal("invalid_request", "Name the folder: magi agents check FOLDER")
    built_in = {agent.name: agent.model_dump(warnings=False) for agent in load_agents(None)}
    rows = [
        (agent.name.lower(), ", ".join(agent.intents), ", ".join(t.name for t in agent.own_tools))
        for agent in load_agents(folder)
        if agent.model_dump(warnings=False) != built_in.get(agent.name)
    ]
    out.print(table(("Agent", "Intents", "Tools"), rows), "No mistakes.", sep="\n")


def switch(settings: Settings, typed: str, verb: str) -> None:
    said = call(settings, "POST", f"agents/{_name(typed)}/{verb}").json()
    print(f"{said['agent']} is {'paused' if said['paused'] else 'not paused'}.")


async def _board(settings: Settings) -> list[dict[str, Any]] | None:
    if not (found := await find_running(settings, lasting=True)):
        return None
    async with Connection(*found) as api:
        return list((await api.request("GET", "board")).json()["agents"])


def _doing(agent: dict[str, Any]) -> str:
    paused = ["paused"] if agent.get("paused") else []
    queued = [f"{agent['queued']} queued"] if agent.get("queued") else []
    return ", ".join([agent["status"], *paused, *queued])


def _name(typed: str) -> str:
    try:
        return str(TypeAdapter(AgentName).validate_python(typed)).lower()
    except ValidationError:
        rule = "use a letter, then up to 39 of A-Z, a-z, 0-9, _ and -"
        raise Refusal("invalid_request", f"{quote(typed)} is not an agent's name: {rule}") from None
