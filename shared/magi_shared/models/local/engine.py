"""Starts and stops the process in which llama.cpp runs.

In a process of its own it cannot write to our terminal or take us with it when it crashes,
and a download or a load can be ended at once.
"""

import asyncio
import json
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from dataclasses import dataclass

from magi_shared.models.local.hub import NoModel, Progress


@dataclass(frozen=True)
class Engine:
    process: Process
    url: str
    key: str
    saved_prompts: str
    """The folder in which it keeps them, if it could make one."""

    @classmethod
    async def start(cls, name: str, on_progress: Progress) -> "Engine":
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "magi_shared.models.local.server", name),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            start_new_session=True,  # Ctrl-C is for the parent, which may have cases to finish.
        )
        try:
            return cls(process, **await _address(process, on_progress))
        except BaseException:
            await _end(process)
            raise

    @property
    def running(self) -> bool:
        return self.process.returncode is None

    async def stop(self) -> None:
        await _end(self.process)


async def _address(process: Process, on_progress: Progress) -> dict[str, str]:
    assert process.stdout
    async for line in process.stdout:
        match json.loads(line):
            case {"progress": step}:
                on_progress(*step)
            case {"failure": cause}:
                raise NoModel(cause)
            case {"url": _} as address:
                return dict(address)
    status = await process.wait()
    if status == -signal.SIGILL:
        raise NoModel("llama.cpp needs a processor with AVX2. Use an ollama: or a hosted model")
    raise NoModel(f"llama.cpp ended with status {status}. The machine may be short of memory")


async def _end(process: Process) -> None:
    assert process.stdin
    process.stdin.close()
    with suppress(ProcessLookupError):
        process.kill()
    await process.communicate()
