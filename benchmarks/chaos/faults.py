"""The faults. Each is a context: it strikes on the way in, and mends on the way out."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from signal import SIGCONT, SIGSTOP

import psutil

from benchmarks.chaos.stage import SERVICES, Stage
from testbed.child import Child, until
from testbed.mcp_server import calls

_LONGEST_AMBUSH_S = 20


@dataclass(frozen=True)
class Fault:
    kind: str
    target: str
    """A target has one fault at a time, so the cluster always keeps a majority."""
    seconds: float


async def lie_in_wait(stage: Stage, fault: Fault) -> None:
    """A `cut` is a kill that waits until its target has just started an approved call."""
    if fault.kind != "cut":
        return
    worker, ledger = psutil.Process(stage.services[fault.target].pid), stage.approvers.ledger
    earlier = len(calls(ledger))

    async def is_paying() -> bool:
        payers = {call["pid"] for call in calls(ledger)[earlier:]}
        return bool(payers and payers & {server.pid for server in worker.children()})

    with suppress(TimeoutError):
        async with asyncio.timeout(_LONGEST_AMBUSH_S):
            await until("a payment", is_paying)


async def _victim(stage: Stage, target: str) -> Child:
    victim = await stage.cluster.leader("CASES") if target == "nats" else stage.services[target]
    if victim.crashed:
        raise RuntimeError(f"{victim.name} has ended by itself: see {victim.log}")
    return victim


@asynccontextmanager
async def killed(stage: Stage, target: str) -> AsyncIterator[None]:
    victim = await _victim(stage, target)
    await victim.stop()
    yield
    await victim.start()
    await victim.ready()


@asynccontextmanager
async def paused(stage: Stage, target: str) -> AsyncIterator[None]:
    victim = await _victim(stage, target)
    victim.send(SIGSTOP)
    yield
    victim.send(SIGCONT)
    await victim.ready()


@asynccontextmanager
async def dropped(stage: Stage, target: str) -> AsyncIterator[None]:
    if target == "nats":
        await asyncio.gather(*(node.drop_clients() for node in stage.cluster.nodes))
    else:
        stage.clients.hang_up()
    yield


@asynccontextmanager
async def stopped(stage: Stage, _: str) -> AsyncIterator[None]:
    await asyncio.to_thread(stage.database.stop)
    yield
    await asyncio.to_thread(stage.database.start)


def storm(status: int) -> Callable[[Stage, str], AbstractAsyncContextManager[None]]:
    @asynccontextmanager
    async def refusing(stage: Stage, _: str) -> AsyncIterator[None]:
        stage.playbook.storm = status
        yield
        stage.playbook.storm = None

    return refusing


KINDS: dict[str, Callable[[Stage, str], AbstractAsyncContextManager[None]]] = {
    "kill": killed,
    "cut": killed,
    "pause": paused,
    "drop": dropped,
    "stop": stopped,
    "429": storm(429),
    "529": storm(529),
}

_SECONDS = {
    "kill": (0, 6),
    "cut": (0, 6),
    "pause": (2, 14),
    "drop": (0, 0),
    "stop": (3, 15),
    "429": (2, 40),
    "529": (2, 7),
}
"""A pause may outlast the ack wait of 10 s. A storm of 529s never outlasts five tries."""
_LONG_STORM = Fault("529", "model", 20)

_ROUND = [
    *((kind, service) for kind in ("kill", "pause") for service in SERVICES),
    *[("kill", "nats"), ("pause", "nats"), ("drop", "nats")] * 2,
    *[("cut", "agents"), ("cut", "personas")] * 2,
    ("drop", "clients"),
    ("stop", "database"),
    ("429", "model"),
    ("529", "model"),
]
_SHORT = [
    Fault("kill", "nats", 1),
    Fault("kill", "melchior", 0),
    Fault("pause", "casper", 12),
    Fault("cut", "agents", 0),
    Fault("429", "model", 20),
    Fault("stop", "database", 4),
    Fault("kill", "gateway", 0),
    Fault("kill", "judge", 0),
    Fault("drop", "nats", 0),
    Fault("kill", "gatekeeper", 0),
    Fault("pause", "nats", 6),
    Fault("drop", "clients", 0),
    Fault("cut", "personas", 0),
    Fault("529", "model", 3),
    Fault("pause", "gateway-2", 3),
]


def short_list() -> list[Fault]:
    """Every kind of fault, in a fixed order."""
    return list(_SHORT)


def deal(rounds: int, seed: int) -> list[Fault]:
    """Each round has every fault on every target, shuffled. One storm outlasts the retries."""
    chance = random.Random(seed)
    faults = [
        Fault(kind, target, chance.uniform(*_SECONDS[kind]))
        for _ in range(rounds)
        for kind, target in chance.sample(_ROUND, len(_ROUND))
    ]
    faults.insert(chance.randrange(len(faults)), _LONG_STORM)
    return faults
