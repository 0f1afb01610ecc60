"""The persona service's wiring."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from magi_persona.config.agent import Agent
from magi_persona.model_pool import Stable
from magi_persona.model_probe import Checkup, checkup_subject
from magi_persona.seat.agent_runner import Answering
from magi_persona.seat.handoff_worker import Sitting
from magi_shared.admission.admission import Admission
from magi_shared.bus import subjects
from magi_shared.bus.faults import persist
from magi_shared.service.host import Desk, Service
from magi_shared.service.pacing import shared_pacers
from magi_shared.service.worker import Queue
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


@asynccontextmanager
async def wire(bus: Bus, settings: Settings, *, agents: Sequence[Agent]) -> AsyncIterator[Service]:
    async with AsyncExitStack() as opened:
        pacers, share_pace = await shared_pacers(bus, settings)
        stable = Stable(agents, settings, bus.roster, pacers)
        opened.push_async_callback(stable.aclose)
        await stable.prepare(local=False)
        await persist(stable.register)
        admission, stopping = Admission(bus, settings), asyncio.Event()
        await persist(bus.pauses.refresh)

        def must_halt(agent: Agent) -> bool:
            return stopping.is_set() or agent.name in bus.pauses.agents

        queues = []
        for agent in agents:
            halting = partial(must_halt, agent)
            answering = Answering(agent, bus, admission, stable, settings, halting)
            opened.push_async_callback(answering.aclose)
            sit, name = Sitting(bus, answering, settings).sit, agent.name
            lane = partial(subjects.handoffs_to, name)
            queues += [
                Queue(f"persona-{name}", lane("turns"), sit, settings.concurrency),
                Queue(f"background-{name}", lane("background"), sit, settings.concurrency),
                Queue(f"tasks-{name}", lane("tasks"), sit, settings.task_concurrency),
            ]
        checkup = Checkup(stable, settings)
        yield Service(
            queues=queues,
            desks=[
                Desk(checkup_subject(agent.name), partial(checkup.answer, agent))
                for agent in agents
            ],
            # A download may take minutes. The cards say so, and cases wait unopened.
            chores=[
                partial(stable.prepare, local=True),
                stable.keep_registered,
                bus.pauses.follow,
                share_pace,
            ],
            on_stopping=stopping.set,
        )
