"""Ending on a signal."""

import asyncio
import gc
import os
import signal
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from types import FrameType
from typing import Any, TypeVar

from magi._cli.exits import Exit

T = TypeVar("T")

_SHOW_CURSOR = b"\x1b[?25h"


def run_async(work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, in which Ctrl-C cancels the work and a second one ends the process.

    Left to asyncio, the second cancels every task at once, and each prints a traceback.
    """

    async def run() -> T:
        cancel_work = signal.getsignal(signal.SIGINT)
        if not (callable(cancel_work) and threading.current_thread() is threading.main_thread()):
            return await work

        def interrupt(number: int, frame: FrameType | None) -> None:
            signal.signal(number, _leave_at_once)
            cancel_work(number, frame)

        signal.signal(signal.SIGINT, interrupt)
        try:
            return await work
        finally:
            if signal.getsignal(signal.SIGINT) is interrupt:
                signal.signal(signal.SIGINT, cancel_work)

    return asyncio.run(run())


def _leave_at_once(*_: object) -> None:
    """An embedded NATS server sees that its parent has gone, and stops in good order."""
    for terminal in filter(os.isatty, (1, 2)):
        os.write(terminal, _SHOW_CURSOR)
    os._exit(Exit.INTERRUPTED)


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

    # Few objects here are in cycles. With the default of 700, the collector takes a tenth of the
    # CPU to look through those of the open cases.
    gc.set_threshold(100_000)
    if sys.platform == "win32":
        asyncio.run(run())
    else:
        import uvloop

        uvloop.run(run())
