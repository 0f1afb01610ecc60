"""Carries TCP connections from some loopback ports to others, so that a network can be cut.

    python testbed/relay.py FROM:TO [FROM:TO ...]

Paused, it holds every byte back and closes nothing. Killed, it resets its connections.
"""

import socket
import sys
from contextlib import suppress
from threading import Thread


def _carry(source: socket.socket, sink: socket.socket) -> None:
    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def _join(near: socket.socket, port: int) -> None:
    with near, suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
        back = Thread(target=_carry, args=(far, near))
        back.start()
        _carry(near, far)
        back.join()


def _serve(port: int, to: int) -> None:
    with socket.create_server(("127.0.0.1", port)) as listener:
        while True:
            Thread(target=_join, args=(listener.accept()[0], to)).start()


if __name__ == "__main__":
    for pair in sys.argv[1:]:
        Thread(target=_serve, args=tuple(map(int, pair.split(":")))).start()
