"""Each agent's live status: its card, its pause and its open handoffs, taken together."""

from magi_shared.contract.queries import AgentStatus, Load
from magi_shared.stores.agent_registry import Card
from magi_shared.stores.connection import Bus


async def statuses(bus: Bus, owner: str | None) -> list[AgentStatus]:
    """Only `owner`'s work is described, or with None everyone's."""
    loads, paused = (await bus.recorder.loads(owner)).agents, await bus.pauses.refresh()
    return [
        _status(card, loads.get(card.name, Load()), card.name in paused)
        for card in await bus.agents.cards()
    ]


def _status(card: Card, load: Load, paused: bool) -> AgentStatus:
    held_up = load.blocked or (paused and (load.queued or load.working))
    status = "working" if load.working and not paused else "blocked" if held_up else "idle"
    about = card.model_dump(include={"name", "role", "model", "detail"})
    return AgentStatus(
        **dict(load),
        **about,
        status="offline" if card.state == "offline" else status,
        paused=paused,
        intents=list(card.intents),
    )
