"""A WebSocket client for the gateway."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from websockets.asyncio.client import ClientConnection, connect

Frame = dict[str, Any]


class Socket:
    def __init__(self, connection: ClientConnection) -> None:
        self.connection = connection

    async def send(self, type: str, **fields: object) -> None:
        await self.connection.send(json.dumps({"type": type, **fields}))

    async def receive(self) -> Frame:
        async with asyncio.timeout(30):
            frame: Frame = json.loads(await self.connection.recv())
            return frame

    async def until(self, type: str, times: int = 1) -> list[Frame]:
        """Every frame, up to and including the one that makes `times` of this type."""
        frames = []
        while times:
            frames.append(await self.receive())
            times -= frames[-1]["type"] == type
        return frames


@asynccontextmanager
async def socket_to(url: str, **options: Any) -> AsyncIterator[Socket]:
    address = url.replace("http", "ws", 1) + "/ws"
    async with connect(address, proxy=None, max_size=None, **options) as connection:
        yield Socket(connection)
