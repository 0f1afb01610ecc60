"""Ending on a signal."""

import asyncio
import gc
import signal
import sys
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any


def run_until_signalled(work: Coroutine[Any, Any, None]) -> None:
    """SIGINT or SIGTERM cancels the work, which then stops cleanly. A second one kills."""

    async def run() -> None:
        task, loop = asyncio.create_task(work), asyncio.get_running_loop()
        signals = signal.SIGINT, signal.SIGTERM

        def stop(*_: object) -> None:
            for number in signals:
                signal.signal(number, signal.SIG_DFL)
            loop.call_soon_threadsafe(task.cancel)

        for number in signals:
            signal.signal(number, stop)
        with suppress(asyncio.CancelledError):
            await task

    # Most objects here die young. At the default of 700, the collector takes a tenth of the CPU.
    gc.set_threshold(20_000)
    if sys.platform == "win32":
        asyncio.run(run())
    else:
        import uvloop

        uvloop.run(run())
