"""A process that can be killed, paused and started again, and that never outlives its parent."""

import asyncio
import random
import re
import signal
import socket
import subprocess
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import httpx2

from testbed.processes import environment

_PATIENCE_S = 180
_handed_out: set[int] = set()


def lasting_port() -> int:
    """A free port below those the kernel hands out, so that it stays free across a restart."""
    while True:
        port = random.SystemRandom().randrange(12_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _handed_out:
                _handed_out.add(port)
                return port


async def until(what: str, check: Callable[[], Awaitable[object]]) -> None:
    """Wait for a state that no event announces."""
    try:
        async with asyncio.timeout(_PATIENCE_S):
            while True:
                if await check():
                    return
                await asyncio.sleep(0.1)
    except TimeoutError:
        raise TimeoutError(f"Waited {_PATIENCE_S} s in vain for {what}") from None


class Child:
    """`probe` is a URL that answers 200 once it is ready. This takes Linux, with util-linux."""

    def __init__(
        self,
        command: Sequence[str],
        probe: str,
        log: Path,
        env: Mapping[str, str] | None = None,
        memory_cap: int | None = None,
    ) -> None:
        self.name, self.log, self.env = log.stem, log, dict(env or {})
        capped = ["prlimit", f"--data={memory_cap}"] if memory_cap else []
        self._command = ["setpriv", "--pdeathsig=KILL", *capped, *command]
        self._probe = probe
        self._process: asyncio.subprocess.Process | None = None

    @property
    def crashed(self) -> bool:
        """It has ended, and not because it was told to."""
        return self._process is not None and self._process.returncode is not None

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    async def start(self) -> None:
        with self.log.open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                *self._command,
                env=environment(self.env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Ctrl-C is for the parent, which stops things in order.
                start_new_session=True,
            )

    async def ready(self) -> None:
        async def answers() -> bool:
            if self.crashed:
                raise RuntimeError(f"{self.name} has ended: {self.log.read_text()[-2000:]}")
            with suppress(httpx2.TransportError):
                return (await http.get(self._probe)).is_success
            return False

        async with httpx2.AsyncClient(trust_env=False, verify=False) as http:
            await until(self.name, answers)

    def send(self, number: signal.Signals) -> None:
        assert self._process
        self._process.send_signal(number)

    async def stop(self, how: signal.Signals = signal.SIGKILL) -> int | None:
        """Gives its exit code."""
        if not (process := self._process):
            return None
        with suppress(ProcessLookupError):
            process.send_signal(how)
        async with asyncio.timeout(_PATIENCE_S):
            code = await process.wait()
        self._process = None
        return code

    def resident_mib(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        [kib] = re.findall(r"VmRSS:\s+(\d+)", status)
        return int(kib) / 1024
