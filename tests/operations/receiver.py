"""A loopback HTTP server that keeps what it is sent: webhooks, or spans."""

import asyncio
import base64
import json
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiohttp import web

from tests.waiting import eventually

SECRET = "whsec_" + base64.b64encode(b"a dummy secret, for tests only..").decode()


class Post(NamedTuple):
    path: str
    headers: dict
    body: bytes


class Receiver:
    def __init__(self):
        self.posts = []
        self.statuses = []
        """For the next posts, after which it answers 200. None never answers."""

    @property
    def case_ids(self):
        return [json.loads(post.body)["case_id"] for post in self.posts]

    async def until(self, count):
        await eventually(lambda: len(self.posts) >= count, 40)

    async def take(self, request):
        self.posts.append(Post(request.path, dict(request.headers), await request.read()))
        if (status := self.statuses.pop(0) if self.statuses else 200) is None:
            await asyncio.Event().wait()
        return web.Response(status=status, headers={"Location": "/elsewhere"})


@asynccontextmanager
async def receiving():
    receiver, app = Receiver(), web.Application(client_max_size=8 << 20)
    app.router.add_route("*", "/{path:.*}", receiver.take)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    receiver.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield receiver
    finally:
        await runner.cleanup()
