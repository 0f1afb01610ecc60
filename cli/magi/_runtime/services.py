"""Each service by its name. A service's code is imported only if it is to run."""

import asyncio
import ipaddress
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module

from magi_shared.contract.errors import Refusal
from magi_shared.jobs import cancel
from magi_shared.service.host import Host, Wiring
from magi_shared.settings import Settings


def wiring(name: str, **options: object) -> Wiring:
    return partial(import_module(f"magi_{name}.service").wire, **options)


def host(name: str, settings: Settings, **options: object) -> Host:
    return Host(name, wiring(name, **options), settings)


def persona(settings: Settings, names: Sequence[str] = ()) -> Host:
    from magi_persona.config.agent_files import load_agents

    return host("persona", settings, agents=load_agents(settings.agents, names))


def require_model(settings: Settings, where: str, names: Sequence[str] = ()) -> None:
    """A gate must not fall to a tiny model because a secret went missing."""
    from magi_persona.config.agent_files import load_agents

    if not (settings.chosen_model() or all(a.model for a in load_agents(settings.agents, names))):
        raise Refusal(
            "invalid_request",
            f"No model is set, and {where} the tiny local one does not stand in. "
            "Set ANTHROPIC_API_KEY or MAGI_MODEL, or name the tiny one with --model local",
        )


def gateway(
    settings: Settings,
    listener: socket.socket,
    operator_key: str | None = None,
    *,
    lasting: bool = True,
) -> Host:
    exposed = not ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    return host("gateway", settings, exposed=exposed, operator_key=operator_key, lasting=lasting)


@asynccontextmanager
async def together(hosts: Sequence[Host]) -> AsyncIterator[None]:
    """Start services side by side. They stop side by side and in good order, even on a signal."""
    started = asyncio.Barrier(len(hosts) + 1)
    stopping = asyncio.Event()

    async def run(host: Host) -> None:
        async with host.running():
            await started.wait()
            await stopping.wait()

    tasks = [asyncio.create_task(run(host)) for host in hosts]
    all_started = asyncio.create_task(started.wait())
    try:
        done, _ = await asyncio.wait([all_started, *tasks], return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
        try:
            yield
        finally:
            stopping.set()
            await asyncio.gather(*tasks)
    finally:
        await cancel(all_started, *tasks)
