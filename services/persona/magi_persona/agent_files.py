"""Finding agents' files and reading them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from magi_persona.agent import Agent
from magi_shared.contract.errors import Refusal, explain, quote
from magi_shared.contract.seats import COUNCIL

OTHERS = "OTHERS"
"""Stands for every agent that is not one of the three personas."""

_BUILT_IN = Path(__file__).parent / "agents"
_MAX_BYTES = 256 * 1024
_MAX_DEPTH = 20


def load_agents(folder: Path | None, names: Sequence[str] = ()) -> list[Agent]:
    """The named agents, or all. A file in `folder` adds an agent or changes a built-in one."""
    agents = _read_folder(_BUILT_IN, {})
    if folder:
        agents |= _read_folder(folder, agents)
    wanted = {name.upper() for name in names} or set(agents)
    if OTHERS in wanted:
        wanted = wanted - {OTHERS} | set(agents) - {seat.agent for seat in COUNCIL}
    if unknown := wanted - set(agents):
        known = ", ".join(agents).lower()
        message = f"There is no agent {quote(min(unknown).lower())}. Choose from {known}, others"
        raise Refusal("invalid_request", message)
    return [agent for name, agent in agents.items() if name in wanted]


def _read_folder(folder: Path, built_in: dict[str, Agent]) -> dict[str, Agent]:
    files = [
        path
        for path in sorted(folder.glob("[!.]*"))
        if path.suffix.lower() in (".yaml", ".yml") and path.is_file()
    ]
    if not files:
        raise Refusal("invalid_request", f"{folder} is not a folder with .yaml files in it")
    agents: dict[str, Agent] = {}
    for path in files:
        agent = _read(path, built_in)
        if agents.setdefault(agent.name, agent) is not agent:
            raise Refusal("invalid_request", f"{path}: another file defines {agent.name} too")
    return agents


def _read(path: Path, built_in: dict[str, Agent]) -> Agent:
    written = _parse(path)
    fields = {str(key).lower(): value for key, value in written.items()}
    fields.setdefault("name", path.stem)
    base = built_in.get(str(fields["name"]).strip().upper())
    try:
        return Agent.model_validate((base.model_dump() if base else {}) | fields)
    except ValidationError as error:
        at_fault = error.errors()[0]["loc"][0]
        key = next((key for key in written if str(key).lower() == at_fault), None)
        line = f", line {written.lc.key(key)[0] + 1}" if key in written.lc.data else ""
        raise Refusal("invalid_request", f"{path}{line}: {explain(error)}") from None


def _parse(path: Path) -> Any:
    if path.stat().st_size > _MAX_BYTES:
        raise Refusal("too_large", f"{path} is over the limit of 256 KiB")
    yaml = YAML()
    yaml.max_depth = _MAX_DEPTH
    try:
        written = yaml.load(path.read_bytes())
    except MaxDepthExceededError:
        raise Refusal("invalid_request", f"{path} is nested too deeply") from None
    except MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise Refusal("invalid_request", f"{path}{line}: {error.problem}") from None
    except YAMLError as error:
        raise Refusal("invalid_request", f"{path} must be saved as UTF-8: {error}") from None
    if not isinstance(written, dict) or not written:
        raise Refusal("invalid_request", f"{path} must hold `key: value` lines")
    return written
