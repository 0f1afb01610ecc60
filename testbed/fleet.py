"""Each service as a `magi serve` process of its own."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from magi_shared.telemetry import configure_logs
from testbed.child import Child, lasting_port
from testbed.processes import MAGI


class Member(Child):
    def __init__(
        self, command: Sequence[str], log: Path, env: Mapping[str, str], memory_cap: int | None
    ) -> None:
        port = lasting_port()
        self.url = f"http://127.0.0.1:{port}"
        super().__init__([*command, f"--port={port}"], f"{self.url}/readyz", log, env, memory_cap)


def serve(service: str, *options: str) -> list[str]:
    return [*MAGI, "serve", service, *options]


@asynccontextmanager
async def fleet(
    commands: Mapping[str, Sequence[str]],
    folder: Path,
    env: Mapping[str, str],
    memory_cap: int | None = None,
) -> AsyncIterator[dict[str, Member]]:
    """The processes by name, once all are ready. Each keeps its port when it is started again."""
    env = {"MAGI_DATA_DIR": str(folder / "data"), **env}
    members = {
        name: Member(command, folder / f"{name}.log", env, memory_cap)
        for name, command in commands.items()
    }
    async with AsyncExitStack() as stack:
        for member in members.values():
            stack.push_async_callback(member.stop)
        await asyncio.gather(*(member.start() for member in members.values()))
        for member in members.values():
            await member.ready()
        yield members


def run_in_folder(
    trial: Callable[[Path], Coroutine[None, None, bool]], keep: Path | None = None
) -> NoReturn:
    """Run a benchmark in a scratch folder, and exit 0 if it passed. SIGTERM stops it cleanly."""

    async def run(folder: Path) -> bool:
        task = asyncio.create_task(trial(folder))
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await task

    configure_logs("error")
    if keep:
        keep.mkdir(parents=True)
    with nullcontext(str(keep)) if keep else TemporaryDirectory(prefix="magi-") as folder:
        passed = asyncio.run(run(Path(folder).resolve()))
    print("\nPassed" if passed else "\nFAILED")
    sys.exit(0 if passed else 1)
