"""Runs containers' commands as local processes, with their addresses and folders made local."""

import asyncio
import os
import re
import subprocess
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import httpx2

from magi._runtime.nats_server import program
from testbed.processes import MAGI, environment
from tests.deploy.tools import free_ports

_EVERYWHERE = re.compile(r"0\.0\.0\.0:(\d+)")
_NAMED = re.compile(r"([a-z][\w.-]*):(\d+)\b")
_URL_HOST = re.compile(r"://(?:[^@/\s]*@)?([^:/\s]+)")
_ONLY_SHOWN = {"MAGI_PUBLIC_URL"}
"""Addresses for people, to which no service connects."""
_PORT_SETTINGS = ("MAGI_PORT", "MAGI_PROBE_PORT")


class Rehearsal:
    def __init__(self, folder, containers, elsewhere):
        self.containers = {container.name: container for container in containers}
        self.processes = {}
        self._folder = folder
        listening = [(one.name, port) for one in containers for port in _ports_of(one)]
        self._ports = dict(zip(listening, free_ports(len(listening)), strict=True))
        self._addresses = elsewhere | {
            (hostname, port): local
            for (name, port), local in self._ports.items()
            for hostname in self.containers[name].hostnames
        }

    def address(self, name, port):
        return f"127.0.0.1:{self._ports[name, port]}"

    def log(self, name):
        return (self._folder / f"{name}.log").read_text()

    def env(self, container):
        """Writes its files too. A name that the deployment does not give fails here."""
        for mount, files in container.mounts.items():
            folder = self._local(container, mount)
            folder.mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                (folder / name).write_text(self._rewrite(container, content.decode()))
        env = {
            name: _NAMED.sub(self._resolve, self._rewrite(container, value))
            for name, value in container.env.items()
            if name not in _ONLY_SHOWN
        }
        assert set(_URL_HOST.findall(" ".join(env.values()))) <= {"127.0.0.1"}
        env |= {name: container.env[name] for name in _ONLY_SHOWN & container.env.keys()}
        if "MAGI_HOST" in env:
            assert env["MAGI_HOST"] == "0.0.0.0"
            env["MAGI_HOST"] = "127.0.0.1"
            for name in _PORT_SETTINGS:
                env[name] = str(self._ports.get((container.name, int(env[name])), 0))
        return env

    def start(self, container, stack):
        path = os.pathsep.join([str(Path(program()).parent), str(Path(MAGI[0]).parent), os.defpath])
        env = environment(self.env(container) | {"PATH": path})
        command = [self._rewrite(container, word) for word in container.command]
        log = stack.enter_context((self._folder / f"{container.name}.log").open("w"))
        process = subprocess.Popen(command, env=env, cwd=self._folder, stdout=log, stderr=log)
        self.processes[container.name] = stack.enter_context(process)
        stack.callback(process.kill)

    async def healthy(self, within_s):
        """Until every probe passes, asked for as the kubelet does: by the pod's address."""
        waiting_for = ""
        try:
            async with asyncio.timeout(within_s), httpx2.AsyncClient(trust_env=False) as http:
                for name in self.processes:
                    for port, path in self.containers[name].probes:
                        waiting_for = name
                        url = f"http://{self.address(name, port)}{path}"
                        while not await _passes(http, url, f"10.244.1.7:{port}"):
                            self._check_alive()
                            await asyncio.sleep(0.1)
        except TimeoutError:
            raise AssertionError(f"{waiting_for} is not ready:\n{self.log(waiting_for)}") from None

    def _check_alive(self):
        for name, process in self.processes.items():
            assert process.poll() is None, f"{name} has stopped:\n{self.log(name)}"

    def _local(self, container, path):
        return self._folder / container.name / path.lstrip("/")

    def _rewrite(self, container, text):
        if container.mounts:
            mounted = rf"(?<![\w/])({'|'.join(container.mounts)})\b"
            text = re.sub(mounted, lambda found: str(self._local(container, found[1])), text)
        return _EVERYWHERE.sub(lambda found: self.address(container.name, int(found[1])), text)

    def _resolve(self, found):
        return f"127.0.0.1:{self._addresses[found[1], int(found[2])]}"


def _ports_of(container):
    files = b"".join(b"".join(files.values()) for files in container.mounts.values()).decode()
    named = [container.env[name] for name in _PORT_SETTINGS if name in container.env]
    return sorted({int(port) for port in [*_EVERYWHERE.findall(files), *named]})


async def _passes(http, url, host):
    try:
        return (await http.get(url, headers={"Host": host})).status_code == 200
    except httpx2.TransportError:
        return False


@asynccontextmanager
async def rehearse(folder, containers, *, elsewhere=None, within_s=100):
    """`elsewhere` gives the local port for a (hostname, port) that the test itself serves."""
    rehearsal = Rehearsal(folder, containers, elsewhere or {})
    with ExitStack() as stack:
        for container in containers:
            rehearsal.start(container, stack)
        await rehearsal.healthy(within_s)
        yield rehearsal
