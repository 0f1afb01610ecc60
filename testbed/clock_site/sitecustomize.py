"""Python runs this as it starts under libfaketime, whose 0.9.10 fails `time.sleep` with EINVAL."""

import threading
import time


def _sleep(seconds: float) -> None:
    threading.Event().wait(seconds)


time.sleep = _sleep  # type: ignore[assignment]
