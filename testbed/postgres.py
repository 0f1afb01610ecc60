"""A real PostgreSQL server with nothing stored, on loopback, that can be stopped and started."""

import os
import secrets
import shutil
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from testbed.servers import docker_answers

NEEDS = "PostgreSQL (`apt install postgresql`) or a Docker engine"

_IMAGE = "postgres:17-alpine"
_USER = "magi"


@dataclass(frozen=True)
class Postgres:
    url: str
    stop: Callable[[], object]
    """Drops every connection at once."""
    start: Callable[[], object]
    """Returns when it answers again, at the same address and with its data."""


def available() -> bool:
    return docker_answers() or _programs() is not None


@contextmanager
def postgres() -> Iterator[Postgres]:
    """In a container where a Docker engine answers, and else from the installed programs."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    password = secrets.token_hex(12)
    url = f"postgresql://{_USER}:{password}@127.0.0.1:{port}/postgres"
    with (_contained if docker_answers() else _installed)(url, port, password) as server:
        yield server


def _programs() -> Path | None:
    if found := shutil.which("initdb"):
        return Path(found).resolve().parent
    return max(
        (path.parent for path in Path("/usr/lib/postgresql").glob("*/bin/initdb")), default=None
    )


@contextmanager
def _installed(url: str, port: int, password: str) -> Iterator[Postgres]:
    if not (programs := _programs()):
        raise RuntimeError(f"This needs {NEEDS}")
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with TemporaryDirectory(prefix="magi-postgres-") as folder:

        def run(program: str, *arguments: str) -> None:
            command = [str(programs / program), "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        def start() -> None:
            options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
            run("pg_ctl", "start", "--log=log", f"--options={options}")

        def stop() -> None:
            run("pg_ctl", "stop", "--mode=fast")

        secret = Path(folder, "password")
        secret.write_text(password)
        if user:
            shutil.chown(folder, user)
            shutil.chown(secret, user)
        login = f"--username={_USER}", "--pwfile=password", "--auth=scram-sha-256"
        run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        start()
        try:
            yield Postgres(url, stop, start)
        finally:
            if Path(folder, "data", "postmaster.pid").exists():
                with suppress(subprocess.CalledProcessError):
                    stop()


@contextmanager
def _contained(url: str, port: int, password: str) -> Iterator[Postgres]:
    from testcontainers.core.container import DockerContainer
    from testcontainers.core.wait_strategies import ExecWaitStrategy

    # Over TCP: while the image sets itself up, a passing server answers on the Unix socket.
    ready = ExecWaitStrategy(["pg_isready", "--host=127.0.0.1"])
    container = DockerContainer(_IMAGE, env={"POSTGRES_USER": _USER, "POSTGRES_PASSWORD": password})
    # A port that Docker chose would change at a restart.
    container.ports["5432"] = ("127.0.0.1", port)  # type: ignore[assignment]
    with container.waiting_for(ready):
        engine = container.get_wrapped_container()

        def start() -> None:
            engine.start()
            ready.wait_until_ready(container)

        yield Postgres(url, engine.stop, start)
