"""The faults. Each is a context: it strikes on the way in, and mends on the way out."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from signal import SIGCONT, SIGSTOP

import httpx2
import psutil

from benchmarks.chaos.evidence import GARBAGE, Poisoned
from benchmarks.chaos.schedule import GARBLED, JUDGES, Fault
from benchmarks.chaos.stage import Stage
from magi_shared.bus.faults import retry_forever
from testbed.child import Child, until
from testbed.cluster import Node
from testbed.partition import partition

Strike = Callable[[Stage, Fault], AbstractAsyncContextManager[None]]

_LONGEST_AMBUSH_S = 20
_MOVING_S = 1.2
"""About how long a move goes on after its pack is written."""
_NO_SPACE = b"no space left on device"
_DATE_SLACK_S = 2
"""A `Date` header is in whole seconds, and is renewed once a second."""


async def lie_in_wait(stage: Stage, fault: Fault) -> None:
    """A `cut` is a kill that waits until its target has just started an approved call."""
    if fault.kind != "cut":
        return
    worker, ledger = psutil.Process(stage.services[fault.target].pid), stage.ledger
    earlier = len(ledger.payments())

    async def is_paying() -> bool:
        payers = {call["pid"] for call in ledger.payments()[earlier:]}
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
async def killed(stage: Stage, fault: Fault) -> AsyncIterator[None]:
    victim = await _victim(stage, fault.target)
    await victim.stop()
    yield
    await victim.start()
    await victim.ready()


@asynccontextmanager
async def paused(stage: Stage, fault: Fault) -> AsyncIterator[None]:
    victim = await _victim(stage, fault.target)
    victim.send(SIGSTOP)
    yield
    victim.send(SIGCONT)
    await victim.ready()


@asynccontextmanager
async def dropped(stage: Stage, fault: Fault) -> AsyncIterator[None]:
    if fault.target == "nats":
        await asyncio.gather(*(node.drop_clients() for node in stage.cluster.nodes))
    else:
        stage.clients.hang_up()
    yield


@asynccontextmanager
async def stopped(stage: Stage, _: Fault) -> AsyncIterator[None]:
    await asyncio.to_thread(stage.database.stop)
    yield
    await asyncio.to_thread(stage.database.start)


def storm(status: int) -> Strike:
    @asynccontextmanager
    async def refusing(stage: Stage, _: Fault) -> AsyncIterator[None]:
        stage.playbook.storm = status
        yield
        stage.playbook.storm = None

    return refusing


async def _leader_and_follower(stage: Stage) -> tuple[Node, Node]:
    leader = await stage.cluster.leader("CASES")
    return leader, next(node for node in stage.cluster.nodes if node is not leader)


@asynccontextmanager
async def partitioned(stage: Stage, fault: Fault) -> AsyncIterator[None]:
    leader, follower = await _leader_and_follower(stage)
    links, manner = fault.how.split(", ")
    ends = {
        "the leader": {leader.name},
        "a follower": {follower.name},
        "one link": {leader.name, follower.name},
        "every link": set(),
    }[links]
    cut = [link for link in stage.cluster.links if ends <= link]
    async with partition(stage.cluster, cut, silent=manner == "silent"):
        yield


@asynccontextmanager
async def filled(stage: Stage, fault: Fault) -> AsyncIterator[None]:
    """A server that has failed to write stays out until it is restarted, even with room again."""
    leader, follower = await _leader_and_follower(stage)
    nodes = {"the leader": [leader], "a follower": [follower]}.get(fault.how, stage.cluster.nodes)
    before = {node.name: node.log.read_bytes().count(_NO_SPACE) for node in nodes}

    async def a_write_has_failed() -> bool:
        # Again each time, since a server frees room as it compacts its logs.
        await asyncio.gather(*(asyncio.to_thread(stage.disks[node.name].fill) for node in nodes))
        return any(node.log.read_bytes().count(_NO_SPACE) > before[node.name] for node in nodes)

    await until("a write that fails for lack of room", a_write_has_failed)
    yield
    for node in nodes:
        stage.disks[node.name].free()
        await node.stop()
        await node.start()


@asynccontextmanager
async def skewed(stage: Stage, fault: Fault) -> AsyncIterator[None]:
    """The service's own `Date` header must show that its clock has moved."""
    service = stage.services[fault.target]

    async def set_ahead(seconds: int) -> None:
        async def follows() -> bool:
            with suppress(httpx2.TransportError):
                date = (await stage.http.get(f"{service.url}/healthz")).headers["Date"]
                ahead_s = parsedate_to_datetime(date).timestamp() - time.time()
                return -_DATE_SLACK_S <= ahead_s - seconds <= 0
            return False

        stage.clocks[fault.target].set_ahead(seconds)
        await until(f"the clock of {fault.target}", follows)

    await set_ahead(fault.ahead_s)
    yield
    await set_ahead(0)


@asynccontextmanager
async def killed_in_mid_move(stage: Stage, _: Fault) -> AsyncIterator[None]:
    """Both judges, once one has written a pack and before it says that the move is over."""
    judges = [await _victim(stage, name) for name in JUDGES]

    def packs() -> int:
        return sum(1 for _ in stage.archive.glob("packs/*/*.zst"))

    def moves() -> int:
        logs = [judge.log.read_bytes() for judge in judges]
        return sum(log.count(b"cases archived") + log.count(b"cannot be archived") for log in logs)

    async def frozen_in_mid_move() -> bool:
        earlier = packs()
        while packs() <= earlier:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        finished = moves()
        await asyncio.sleep(random.uniform(0, _MOVING_S))
        for judge in judges:
            judge.send(SIGSTOP)
        if not (is_moving := moves() == finished):
            for judge in judges:
                judge.send(SIGCONT)
        return is_moving

    try:
        await until("a move to the archive", frozen_in_mid_move)
    except TimeoutError as fault:
        stage.journal.note("misfires", str(fault))
    await asyncio.gather(*(judge.stop() for judge in judges))
    yield
    await asyncio.gather(*(judge.start() for judge in judges))
    await asyncio.gather(*(judge.ready() for judge in judges))


@asynccontextmanager
async def poisoned(stage: Stage, fault: Fault) -> AsyncIterator[None]:
    """It asks for a case of its own, and lasts until that has closed."""
    case_id = f"poisoned-{len(stage.playbook.poisoned)}"
    subject = GARBLED[fault.how].format(case_id) if fault.how in GARBLED else None
    stage.playbook.poisoned[case_id] = Poisoned(case_id, subject)
    asking = asyncio.create_task(stage.clients.ask(stage.playbook.poisoned[case_id]))

    async def has_begun() -> bool:
        return case_id in stage.playbook.begun or asking.done()

    if subject:
        await until(case_id, has_begun)
        js, once = stage.nats.jetstream(), {"Nats-Msg-Id": case_id}
        await retry_forever(lambda: js.publish(subject, GARBAGE, headers=once))
    yield
    await asking


KINDS: dict[str, Strike] = {
    "kill": killed,
    "cut": killed,
    "pause": paused,
    "drop": dropped,
    "stop": stopped,
    "429": storm(429),
    "529": storm(529),
    "partition": partitioned,
    "full": filled,
    "skew": skewed,
    "move": killed_in_mid_move,
    "poison": poisoned,
}
