"""The tasks that a service has in hand."""

import asyncio
from collections.abc import Coroutine
from typing import Any


class Jobs:
    def __init__(self) -> None:
        self.closing = False
        self._running: set[asyncio.Task[None]] = set()

    def start(self, job: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(job)
        self._running.add(task)
        task.add_done_callback(self._running.discard)

    async def finish(self, grace_s: float) -> None:
        """Let them end by themselves for a while, and cancel the rest."""
        self.closing = True
        if self._running and grace_s:
            await asyncio.wait(self._running, timeout=grace_s)
        await cancel(*self._running)


async def cancel(*tasks: asyncio.Task[Any]) -> None:
    """Cancel tasks and see them end."""
    # More than once: on Python 3.11 the `wait_for` in a NATS request can swallow a cancellation.
    pending = {task for task in tasks if not task.done()}
    while pending:
        for task in pending:
            task.cancel()
        _, pending = await asyncio.wait(pending, timeout=1)
