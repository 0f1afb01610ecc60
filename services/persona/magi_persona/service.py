"""The persona service's wiring."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from magi_persona.config.agent import Agent
from magi_persona.model_pool import ModelPool
from magi_persona.model_probe import ModelProbe, probe_subject
from magi_persona.seat.agent_runner import AgentRunner
from magi_persona.seat.handoff_worker import HandoffWorker
from magi_shared.admission.admission import Admission
from magi_shared.bus import subjects
from magi_shared.bus.faults import retry_forever
from magi_shared.service.host import RpcEndpoint, Service
from magi_shared.service.pacing import shared_pacers
from magi_shared.service.worker import Queue
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


@asynccontextmanager
async def wire(bus: Bus, settings: Settings, *, agents: Sequence[Agent]) -> AsyncIterator[Service]:
    async with AsyncExitStack() as opened:
        pacers, share_pace = await shared_pacers(bus, settings)
        pool = ModelPool(agents, settings, bus.agents, pacers)
        opened.push_async_callback(pool.aclose)
        await pool.prepare(local=False)
        await retry_forever(pool.register)
        admission, stopping = Admission(bus, settings), asyncio.Event()
        await retry_forever(bus.pauses.refresh)

        def must_halt(agent: Agent) -> bool:
            return stopping.is_set() or agent.name in bus.pauses.agents

        queues = []
        for agent in agents:
            halting = partial(must_halt, agent)
            runner = AgentRunner(agent, bus, admission, pool, settings, halting)
            opened.push_async_callback(runner.aclose)
            worker, name = HandoffWorker(bus, runner, settings), agent.name
            queue = partial(Queue, handle=worker.handle, second_look=worker.handle_if_untaken)
            lane = partial(subjects.handoffs_to, name)
            queues += [
                queue(f"persona-{name}", lane("turns"), slots=settings.concurrency),
                queue(f"background-{name}", lane("background"), slots=settings.concurrency),
                queue(f"tasks-{name}", lane("tasks"), slots=settings.task_concurrency),
            ]
        probe = ModelProbe(pool, settings)
        yield Service(
            queues=queues,
            endpoints=[
                RpcEndpoint(probe_subject(agent.name), partial(probe.answer, agent))
                for agent in agents
            ],
            # A download may take minutes. The cards say so, and cases wait unopened.
            background_tasks=[
                partial(pool.prepare, local=True),
                pool.keep_registered,
                bus.pauses.follow,
                share_pace,
            ],
            on_stopping=stopping.set,
        )
