"""A TCP relay on loopback, which stands for a network that can be cut."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, url):
        self._target = urlsplit(url).port
        self._writers = set()
        self._cut = False

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self.cut()
        self._server.close()
        await self._server.wait_closed()

    def cut(self):
        self._cut = True
        while self._writers:
            self._writers.pop().transport.abort()

    def mend(self):
        self._cut = False

    async def _serve(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._target)
        self._writers |= {to_client, to_server}
        if self._cut:
            self.cut()
        await asyncio.gather(_copy(from_client, to_server), _copy(from_server, to_client))


async def _copy(reader, writer):
    with suppress(ConnectionError):
        while (data := await reader.read(1 << 16)) and not writer.is_closing():
            writer.write(data)
    writer.close()
