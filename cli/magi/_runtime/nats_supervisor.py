"""Runs nats-server for as long as its parent lives, and holds the store's lock meanwhile.

It is a process of its own because a parent that is killed cannot stop its children, and because
two servers would open one store without complaint. It learns of the parent's end from stdin.
"""

import os
import shutil
import subprocess
import sys
import threading

from filelock import FileLock, Timeout

BUSY = 75


def main(lock: str, wait_s: str, scratch: str, *command: str) -> int:
    try:
        with FileLock(lock, timeout=float(wait_s)):
            server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
            threading.Thread(target=_stop_at_end_of_input, args=[server], daemon=True).start()
            return 1 if server.wait() else 0
    except Timeout:
        return BUSY
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _stop_at_end_of_input(server: "subprocess.Popen[bytes]") -> None:
    os.read(0, 1)
    server.terminate()
    try:
        server.wait(10)
    except subprocess.TimeoutExpired:
        server.kill()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
