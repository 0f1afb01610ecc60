"""Waiting for any key, without a mark on the screen."""

import asyncio
import os
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager


@contextmanager
def keyboard(*, wanted: bool) -> Iterator[Callable[[], Awaitable[object]] | None]:
    """One key wakes all who wait. Once the input has ended, nobody waits."""
    key: Future[bytes] | None = None

    def read_into(future: Future[bytes]) -> None:
        # An arrow key is several bytes at once.
        future.set_result(os.read(sys.stdin.fileno(), 16 if sys.stdin.isatty() else 1))

    async def next_key() -> None:
        nonlocal key
        if not key or key.done():
            key = Future()
            # Not the loop's own threads, which it would wait for at the end.
            threading.Thread(target=read_into, args=[key], daemon=True).start()
        await asyncio.shield(asyncio.wrap_future(key))

    with ExitStack() as restore:
        if wanted and sys.stdin.isatty() and sys.platform != "win32":  # There, the key is Enter.
            import termios
            import tty

            before = termios.tcgetattr(sys.stdin)
            restore.callback(termios.tcsetattr, sys.stdin, termios.TCSAFLUSH, before)
            tty.setcbreak(sys.stdin)
        yield next_key if wanted else None
