"""The persona service's wiring."""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from functools import partial

from magi_persona.agent import Agent
from magi_persona.answering import Answering
from magi_persona.checkup import Checkup, checkup_subject
from magi_persona.sitting import Sitting
from magi_persona.stable import Stable
from magi_shared.bus import subjects
from magi_shared.bus.connection import Bus
from magi_shared.bus.faults import persist
from magi_shared.service.host import Desk, Service
from magi_shared.service.worker import Queue
from magi_shared.settings import Settings


@asynccontextmanager
async def wire(bus: Bus, settings: Settings, *, agents: Sequence[Agent]) -> AsyncIterator[Service]:
    async with aclosing(Stable(agents, settings, bus.roster)) as stable:
        await stable.prepare(local=False)
        await persist(stable.register)
        checkup = Checkup(stable, settings)
        yield Service(
            queues=[
                Queue(
                    f"persona-{agent.name}",
                    subjects.handoffs_to(agent.name),
                    Sitting(bus, Answering(agent, stable, settings), settings.ack_wait_s).sit,
                    slots=settings.concurrency,
                )
                for agent in agents
            ],
            desks=[
                Desk(checkup_subject(agent.name), partial(checkup.answer, agent))
                for agent in agents
            ],
            # A download may take minutes. The cards say so, and cases wait unopened.
            chores=[partial(stable.prepare, local=True), stable.keep_registered],
        )
