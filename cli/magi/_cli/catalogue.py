"""The models that a running server allows, or that one started now would."""

from rich.table import Table

from magi._cli.reach import find_running
from magi._cli.terminal import table
from magi._connection import Connection
from magi_shared.models.catalogue import Catalogue, catalogue_of
from magi_shared.settings import Settings


async def catalogue(settings: Settings) -> Catalogue:
    if found := await find_running(settings, lasting=True):
        async with Connection(*found) as api:
            return await served_by(api)
    from magi_persona.agent_files import load_agents

    agents = load_agents(settings.agents)
    return catalogue_of({agent.name: agent.allowed_models(settings) for agent in agents})


async def served_by(api: Connection) -> Catalogue:
    return Catalogue.model_validate_json((await api.request("GET", "models")).content)


def table_of(allowed: Catalogue) -> Table:
    rows = [
        (m.id, m.cost_tier or "unknown", "yes" if m.thinking else "no", ", ".join(m.agents).lower())
        for m in allowed.models
    ]
    return table(("Model", "Cost", "Thinking", "For"), rows)
