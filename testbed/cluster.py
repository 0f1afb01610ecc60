"""A NATS cluster on loopback, each node a process that can be hurt by itself."""

import json
import socket
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from itertools import combinations, permutations
from pathlib import Path
from typing import Any

import httpx2
import nats
from nats.aio.client import Client

from magi._runtime.nats_server import program
from testbed import relay
from testbed.child import Child, lasting_port, until

SYSTEM = {"user": "system", "password": "dummy"}
_ACCOUNTS = {
    "accounts": {
        "MAGI": {"jetstream": "enabled", "users": [{"user": "magi", "password": "dummy"}]},
        "SYS": {"users": [SYSTEM]},
    },
    "system_account": "SYS",
    "no_auth_user": "magi",
}


class Node(Child):
    """It keeps its store in `folder / name`."""

    def __init__(
        self, name: str, folder: Path, routing: Mapping[str, object], sync: str | None
    ) -> None:
        port, monitor = lasting_port(), lasting_port()
        self.url, self._monitor = f"nats://127.0.0.1:{port}", f"http://127.0.0.1:{monitor}"
        config: dict[str, object] = {
            "server_name": name,
            "listen": f"127.0.0.1:{port}",
            "http": f"127.0.0.1:{monitor}",
            "jetstream": {
                "store_dir": str(folder / name),
                **({"sync_interval": sync} if sync else {}),
            },
            **_ACCOUNTS,
        }
        if routing:
            config["cluster"] = {"name": "magi", **routing}
        file = folder / f"{name}.conf"
        file.write_text(json.dumps(config))
        command = [program(), "--config", str(file)]
        super().__init__(command, f"{self._monitor}/healthz", folder / f"{name}.log")

    async def report(self, page: str) -> Any:
        async with httpx2.AsyncClient(trust_env=False, verify=False) as http:
            return (await http.get(f"{self._monitor}/{page}")).json()

    async def drop_clients(self) -> None:
        """Close the connection of every client."""
        found = await self.report("connz?acc=MAGI")
        kick = f"$SYS.REQ.SERVER.{found['server_id']}.KICK"
        system = await nats.connect(self.url, connect_timeout=20, **SYSTEM)
        try:
            for client in found["connections"]:
                await system.request(kick, json.dumps({"cid": client["cid"]}).encode(), timeout=20)
        finally:
            await system.close()


def node_names(size: int = 3) -> list[str]:
    return [f"nats-{number}" for number in range(1, size + 1)]


class Cluster:
    """With a `dead_end`, all that passes between two nodes goes through a relay of their own.

    Nodes tell each other where they listen, and would connect there directly. So each advertises
    the dead end, a port that takes no connection. Nor is a client told of the other nodes: one that
    proves a cut must not move to the far side of it.
    """

    def __init__(self, folder: Path, size: int, sync: str | None, dead_end: int | None) -> None:
        ports = {name: lasting_port() for name in node_names(size)}
        via = {pair: lasting_port() for pair in permutations(ports, 2)} if dead_end else {}

        def routing(name: str) -> dict[str, object]:
            routes = [f"nats://127.0.0.1:{via.get((name, to), ports[to])}" for to in ports]
            listed: dict[str, object] = {"listen": f"127.0.0.1:{ports[name]}", "routes": routes}
            hidden = {"advertise": f"127.0.0.1:{dead_end}", "no_advertise": True}
            return {**listed, **hidden} if dead_end else listed

        def link(a: str, b: str) -> Child:
            ways = f"{via[a, b]}:{ports[b]}", f"{via[b, a]}:{ports[a]}"
            command = [sys.executable, "-IS", relay.__file__, *ways]
            return Child(command, "", folder / f"link-{a}-{b}.log")

        self.nodes = [Node(name, folder, routing(name) if size > 1 else {}, sync) for name in ports]
        self.urls = [node.url for node in self.nodes]
        self.links = {frozenset(pair): link(*pair) for pair in combinations(ports, 2) if dead_end}
        """The relays, by the names of the two nodes that each joins."""

    async def ready(self) -> None:
        """Every node is up, and has caught up with every stream."""
        for node in self.nodes:
            await node.ready()

    @asynccontextmanager
    async def client(self, first: Node | None = None, **login: Any) -> AsyncIterator[Client]:
        """A connection that sits out every fault, quietly. It stays with `first` while it can."""
        client = await nats.connect(
            [first.url] if first else self.urls,
            dont_randomize=bool(first),
            connect_timeout=10 if first else 2,
            **login,
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            ping_interval=2,
            error_cb=_ignore,
        )
        try:
            yield client
        finally:
            await client.close()

    async def leader(self, stream: str) -> Node:
        leaders: list[Node] = []

        async def elected() -> bool:
            leaders[:] = [node for node in self.nodes if await _leads(node, stream)]
            return len(leaders) == 1

        await until(f"a leader of {stream}", elected)
        return leaders[0]


async def _ignore(_: Exception) -> None:
    pass


async def _leads(node: Node, stream: str) -> bool:
    with suppress(httpx2.TransportError):
        for account in (await node.report("jsz?streams=true")).get("account_details", ()):
            for found in account.get("stream_detail", ()):
                if found["name"] == stream:
                    return bool(found["cluster"].get("leader") == node.name)
    return False


@asynccontextmanager
async def nats_cluster(
    folder: Path, size: int = 3, *, sync: str | None = None, relayed: bool = False
) -> AsyncIterator[Cluster]:
    """`sync` is the servers' `sync_interval`. If it is `relayed`, its links can be cut."""
    async with AsyncExitStack() as stack:
        deaf = stack.enter_context(socket.socket())
        deaf.bind(("127.0.0.1", 0))
        cluster = Cluster(folder, size, sync, deaf.getsockname()[1] if relayed else None)
        for process in (*cluster.links.values(), *cluster.nodes):
            stack.push_async_callback(process.stop)
            await process.start()
        await cluster.ready()
        yield cluster
