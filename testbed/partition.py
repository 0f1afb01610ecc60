"""Cuts links between the nodes of a relayed cluster, and proves that nothing got across."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from itertools import permutations
from signal import SIGCONT, SIGSTOP

from nats.aio.client import Client
from nats.aio.msg import Msg

from testbed.child import until
from testbed.cluster import SYSTEM, Cluster

Link = frozenset[str]
"""The names of two nodes."""

_SUBJECT = "partition.call"
_LOGINS = {"MAGI": {}, "SYS": SYSTEM}
"""The system account, in which the nodes elect and replicate, has routes of its own."""


class Leak(Exception):
    """A message crossed a link that was meant to be cut."""


class _Callers:
    """A client on each node, in each account. Each notes whose calls it hears."""

    def __init__(self) -> None:
        self._clients: dict[tuple[str, str], Client] = {}
        self._heard: set[tuple[str, str, str, str]] = set()

    async def join(self, account: str, node: str, client: Client) -> None:
        async def hear(message: Msg) -> None:
            word, caller = message.data.decode().split()
            self._heard.add((word, account, caller, node))

        self._clients[account, node] = client
        await client.subscribe(_SUBJECT, cb=hear)

    async def get_through(self, word: str, links: Collection[Link]) -> bool:
        """Call once more. True once `word` has crossed all these links in every way."""
        for (_, node), client in self._clients.items():
            await client.publish(_SUBJECT, f"{word} {node}".encode())
        return all(all(self.crossings(word, link)) for link in links)

    def crossings(self, word: str, link: Link) -> list[bool]:
        ways = ((word, account, a, b) for account in _LOGINS for a, b in permutations(link))
        return [way in self._heard for way in ways]


@asynccontextmanager
async def partition(
    cluster: Cluster, cut: Collection[Link], *, silent: bool
) -> AsyncIterator[None]:
    """A `silent` cut holds traffic back, and delivers it late. The other resets connections.

    Clients can still reach every node. It raises `Leak` if the cut was not whole.
    """
    async with AsyncExitStack() as stack:
        callers = _Callers()
        for node in cluster.nodes:
            for account, login in _LOGINS.items():
                client = await stack.enter_async_context(cluster.client(node, **login))
                await callers.join(account, node.name, client)
        await until("every link", partial(callers.get_through, "before", cluster.links))
        async with AsyncExitStack() as mending:
            for relay in (cluster.links[link] for link in cut):
                if silent:
                    relay.send(SIGSTOP)
                    mending.callback(relay.send, SIGCONT)
                else:
                    await relay.stop()
                    mending.push_async_callback(relay.start)
            yield
            # Late, so that the nodes have had all the time to find another way.
            for _ in range(5):
                await callers.get_through("during", ())
                await asyncio.sleep(0.1)
            whole = cluster.links.keys() - set(cut)
            await until("the links not cut", partial(callers.get_through, "during", whole))
            if leaks := [sorted(link) for link in cut if any(callers.crossings("during", link))]:
                raise Leak(leaks)
        await until("the mended links", partial(callers.get_through, "after", cluster.links))
