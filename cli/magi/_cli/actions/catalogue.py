"""The models and councils that a running server allows, or that one started now would."""

from rich.table import Table
from rich.text import Text

from magi._cli.session.connect import find_running
from magi._cli.session.local_services import councils_at
from magi._cli.views.terminal import one_line, plain, table
from magi._connection import Connection
from magi_shared.contract.councils import Council
from magi_shared.contract.seats import Seat, Stage
from magi_shared.models.catalogue import Catalogue, catalogue_of
from magi_shared.settings import Settings


async def catalogue(settings: Settings) -> Catalogue:
    if found := await find_running(settings, lasting=True):
        async with Connection(*found) as api:
            return await served_by(api)
    from magi_persona.config.agent_files import load_agents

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


async def councils_of(settings: Settings, *, own_files: bool) -> list[Council]:
    """With `own_files`, those of the folder, which is how to check it before a server reads it."""
    if not own_files and (found := await find_running(settings, lasting=True)):
        async with Connection(*found) as api:
            return await councils_at(api)
    from magi_gatekeeper.council_files import load_councils

    return load_councils(settings.councils)


def described(council: Council) -> Text:
    splits = {
        "debate": f"a split is debated for up to {council.rounds} rounds",
        "human": "a split goes to a person",
    }
    terms = ", ".join(filter(None, [council.rule, splits.get(council.on_split)]))
    lines = [one_line(council.description, 1000), _ballot(council), *map(_seat, council.seats)]
    lines += [_stage(number, stage) for number, stage in enumerate(council.stages, 1)]
    body = "".join(f"\n  {line}" for line in lines if line)
    return Text.assemble(plain(council.name, "bold"), plain(f" ({terms}){body}"))


def _ballot(council: Council) -> str:
    if council.rubric:
        names = ", ".join(criterion.name for criterion in council.rubric)
        return f"Scores {names}, against a pass mark of {council.pass_mark}"
    names = (" → " if council.ordered else ", ").join(council.option_names)
    return names and one_line(f"Chooses from {names}", 1000)


def _stage(number: int, stage: Stage) -> str:
    alone = (
        "" if stage.approve_above is None else f", enough to approve above {stage.approve_above}"
    )
    return f"Stage {number}: {', '.join(stage.seats)}{alone}"


def _seat(seat: Seat) -> str:
    weight = None if seat.weight == 1 else f"weight {seat.weight:g}"
    traits = [f"- {seat.name}", seat.model, weight, "veto" if seat.veto else None]
    return " · ".join(filter(None, traits))
