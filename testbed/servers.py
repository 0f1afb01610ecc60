"""The real servers that tests run on: in containers if Docker is offered, else local programs."""

import asyncio
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from magi._runtime.nats_server import nats_server

NATS_IMAGE = "nats:2.15.1-alpine"


def docker_answers() -> bool:
    """Whether DOCKER_HOST names an engine that answers. No other engine is looked for."""
    host = os.environ.get("DOCKER_HOST")
    return _answers(host) if host else False


@cache
def _answers(host: str) -> bool:
    # In a process of its own: the client leaks a socket when it fails, and a warning fails a test.
    ping = [sys.executable, "-c", "import docker; docker.from_env(timeout=5).ping()"]
    env = {**os.environ, "DOCKER_HOST": host}
    return subprocess.run(ping, env=env, capture_output=True).returncode == 0


@asynccontextmanager
async def empty_nats() -> AsyncIterator[str]:
    """A NATS server with nothing stored. Gives its URL."""
    if docker_answers():
        async with _nats_container() as url:
            yield url
    else:
        async with nats_server(None, port=0, fsync=False) as server:
            yield server.url


@asynccontextmanager
async def _nats_container() -> AsyncIterator[str]:
    # Not `NatsContainer`: it waits through deprecated calls, and a warning fails a test.
    from testcontainers.core.container import DockerContainer
    from testcontainers.core.wait_strategies import LogMessageWaitStrategy

    container = DockerContainer(NATS_IMAGE, command="--jetstream", ports=[4222])
    container.waiting_for(LogMessageWaitStrategy("Server is ready"))
    await asyncio.to_thread(container.start)
    try:
        yield f"nats://{container.get_container_host_ip()}:{container.get_exposed_port(4222)}"
    finally:
        await asyncio.to_thread(container.stop)
