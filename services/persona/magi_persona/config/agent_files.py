"""Finding agents' files and reading them."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from magi_persona.config.agent import Agent
from magi_shared.contract.drafts import keyword
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.inbox import COUNCIL as THE_COUNCIL
from magi_shared.contract.inbox import DECISION, GATEKEEPER, UNCLEAR
from magi_shared.contract.seats import COUNCIL
from magi_shared.yaml_files import read_folder

OTHERS = "OTHERS"
"""Stands for every agent that is not one of the three personas."""

RESERVED = (THE_COUNCIL, GATEKEEPER, OTHERS)

_BUILT_IN = Path(__file__).parent / "agents"


def load_agents(folder: Path | None, names: Sequence[str] = ()) -> list[Agent]:
    """The named agents, or all. A file in `folder` adds an agent or changes a built-in one."""
    agents = dict(_built_in())
    if folder:
        # Its files may name tools and middleware in Python modules beside them.
        if (importable := str(folder.resolve())) not in sys.path:
            sys.path.append(importable)
        agents |= read_folder(folder, Agent, agents)
    _check_intents(agents.values())
    wanted = {name.upper() for name in names} or set(agents)
    if OTHERS in wanted:
        wanted = wanted - {OTHERS} | set(agents) - {seat.agent for seat in COUNCIL}
    if unknown := wanted - set(agents):
        known = ", ".join(agents).lower()
        message = f"There is no agent {quote(min(unknown).lower())}. Choose from {known}, others"
        raise Refusal("invalid_request", message)
    return [agent for name, agent in agents.items() if name in wanted]


@cache
def _built_in() -> dict[str, Agent]:
    return read_folder(_BUILT_IN, Agent, {})


def _check_intents(agents: Iterable[Agent]) -> None:
    taken: dict[object, str] = {DECISION.intent: "the council", UNCLEAR: "the gatekeeper"}
    for agent in agents:
        name = agent.name.lower()
        if agent.name in RESERVED:
            raise Refusal("invalid_request", f"No agent may be called {name}")
        for intent in map(keyword, agent.intents):
            if (rival := taken.setdefault(intent, name)) != name:
                raise Refusal(
                    "invalid_request",
                    f"Both {rival} and {name} take the intent {intent}. Rename it, or take it "
                    "from one of them: `intents: {}` in a file named for a built-in agent",
                )
