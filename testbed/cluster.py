"""A NATS cluster on loopback, each node a process that can be hurt by itself."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
import nats
from nats.aio.client import Client

from magi._runtime.nats_server import program
from testbed.child import Child, lasting_port, until

_SYSTEM = {"user": "system", "password": "dummy"}
_ACCOUNTS = {
    "accounts": {
        "MAGI": {"jetstream": "enabled", "users": [{"user": "magi", "password": "dummy"}]},
        "SYS": {"users": [_SYSTEM]},
    },
    "system_account": "SYS",
    "no_auth_user": "magi",
}


class Node(Child):
    def __init__(self, name: str, folder: Path, route: int, routes: list[int]) -> None:
        port, monitor = lasting_port(), lasting_port()
        self.url, self._monitor = f"nats://127.0.0.1:{port}", f"http://127.0.0.1:{monitor}"
        config: dict[str, object] = {
            "server_name": name,
            "listen": f"127.0.0.1:{port}",
            "http": f"127.0.0.1:{monitor}",
            "jetstream": {"store_dir": str(folder / name)},
            **_ACCOUNTS,
        }
        if len(routes) > 1:
            config["cluster"] = {
                "name": "magi",
                "listen": f"127.0.0.1:{route}",
                "routes": [f"nats://127.0.0.1:{other}" for other in routes],
            }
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
        system = await nats.connect(self.url, connect_timeout=20, **_SYSTEM)
        try:
            for client in found["connections"]:
                await system.request(kick, json.dumps({"cid": client["cid"]}).encode(), timeout=20)
        finally:
            await system.close()


class Cluster:
    def __init__(self, folder: Path, size: int) -> None:
        routes = [lasting_port() for _ in range(size)]
        self.nodes = [Node(f"nats-{n}", folder, route, routes) for n, route in enumerate(routes, 1)]
        self.urls = [node.url for node in self.nodes]

    async def ready(self) -> None:
        """Every node is up, and has caught up with every stream."""
        for node in self.nodes:
            await node.ready()

    @asynccontextmanager
    async def client(self) -> AsyncIterator[Client]:
        """A connection that sits out every fault, quietly."""
        client = await nats.connect(
            self.urls,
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
async def nats_cluster(folder: Path, size: int = 3) -> AsyncIterator[Cluster]:
    cluster = Cluster(folder, size)
    async with AsyncExitStack() as stack:
        for node in cluster.nodes:
            stack.push_async_callback(node.stop)
        await asyncio.gather(*(node.start() for node in cluster.nodes))
        await cluster.ready()
        yield cluster
