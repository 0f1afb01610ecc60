"""Runs nats-server for as long as its parent lives, and holds the store's lock meanwhile.

It is a process of its own because a parent that is killed cannot stop its children, and because
two servers would open one store without complaint. It learns of the parent's end from stdin.

A server whose write has failed stores nothing more, even once its disk has room. It says so only
in its log, which is why that passes through here, and it is then started again on the same port.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

BUSY = 75
LOG = "nats.log"

_LOG_BYTES = 1 << 20
_ROOM_TO_START = 256 << 10
_LOOK_S = 1
_LISTENING = re.compile(rb"Listening for client connections on \S+:(\d+)")
_STUCK = re.compile(
    rb"\[ERR\].*(critical write error|no space left on device|out of (\w+ )?resources)", re.I
)


def main(store: str, wait_s: str, scratch: str, *command: str) -> int:
    try:
        with FileLock(Path(store, "store.lock"), timeout=float(wait_s)):
            return _Supervisor(Path(store)).run(command)
    except Timeout:
        return BUSY
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def can_write(folder: Path) -> bool:
    """By trying, since a quota or a lack of inodes does not show in the free space."""
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.write(os.urandom(_ROOM_TO_START))
    except OSError:
        return False
    return True


class _Supervisor:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._same_port: list[str] = []
        self._last_line = b""
        self._stuck = self._ended = False
        self._orphaned, self._news = threading.Event(), threading.Event()

    def run(self, command: tuple[str, ...]) -> int:
        threading.Thread(target=self._await_end_of_input, daemon=True).start()
        while True:
            code = self._serve([*command, *self._same_port])
            if self._orphaned.is_set() or not (self._stuck and self._same_port):
                break
            self._note(b"MAGI is starting nats-server again, since a write failed\n")
        if code and not self._same_port:
            os.write(2, self._last_line)
        return 1 if code else 0

    def _serve(self, command: list[str]) -> int:
        """Until the server or the parent ends, or the server is stuck and the disk has room."""
        self._stuck = self._ended = False
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as server:
            reader = threading.Thread(target=self._read_log, args=[server])
            reader.start()
            while not (self._ended or self._stuck or self._orphaned.is_set()):
                self._news.wait()
                self._news.clear()
            # Until then it still serves reads.
            while self._stuck and not (self._orphaned.wait(_LOOK_S) or can_write(self._store)):
                pass
            server.terminate()
            try:
                server.wait(10)
            except subprocess.TimeoutExpired:
                server.kill()
            reader.join()
        return server.returncode

    def _read_log(self, server: "subprocess.Popen[bytes]") -> None:
        for line in server.stderr or ():
            self._last_line = line
            self._note(line)
            if listening := _LISTENING.search(line):
                self._same_port = ["--port", listening[1].decode()]
            if _STUCK.search(line):
                self._stuck = True
                self._news.set()
        self._ended = True
        self._news.set()

    def _note(self, line: bytes) -> None:
        log = self._store / LOG
        with suppress(OSError):
            with log.open("ab") as file:
                file.write(line)
            if log.stat().st_size > _LOG_BYTES:
                log.replace(log.with_suffix(".log.1"))

    def _await_end_of_input(self) -> None:
        os.read(0, 1)
        self._orphaned.set()
        self._news.set()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
