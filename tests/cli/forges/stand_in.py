"""What the stand-ins for GitHub and GitLab share: comments in memory, served on loopback."""

import re
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web
from aiohttp.test_utils import TestServer

TOKEN = "dummy-forge-token"
PAGE = 2


@dataclass
class Said:
    """A comment, as the tests see one on any forge."""

    id: int
    author: str
    body: str
    line: int | None = None
    thread: int | None = None
    resolved: bool = False


class StandIn:
    def __init__(self, repository):
        self.repository = repository
        self.said = []
        self.faults = []
        """Requests that broke the forge's rules. The fixture fails the test for any."""
        self.interfere = lambda request: None
        """May give a response in place of the forge's."""

    async def push(self, files):
        return self.repository.commit(files)

    async def say(self, author, body, under=None):
        return self.add(author, body, under and under.line, under and under.thread)

    async def comments(self):
        return [Said(**vars(one)) for one in self.said]

    def add(self, author, body, line=None, thread=None):
        id = len(self.said) + 1
        self.said.append(Said(id, author, body, line, thread or (line and id)))
        return self.said[-1]

    def own(self, request):
        one = self.said[int(request.match_info["comment_id"]) - 1]
        assert one.author == self.account
        return one

    def page(self, request, items):
        """Short pages, so that a few comments are enough to need several."""
        number = int(request.query.get("page", 1))
        following = f'<{request.url.update_query(page=number + 1)}>; rel="next"'
        headers = {"Link": following} if len(items) > number * PAGE else {}
        return web.json_response(items[(number - 1) * PAGE : number * PAGE], headers=headers)

    def shown(self, path):
        """The lines of the new file that the diff has."""
        hunks = re.findall(r"^@@ \S+ \+(\d+),?(\d*)", self.repository.patches()[path], re.M)
        return {int(start) + n for start, size in hunks for n in range(int(size or 1))}

    async def check(self, request, handler):
        return await handler(request)

    @asynccontextmanager
    async def serving(self):
        @web.middleware
        async def strictly(request, handler):
            if not any(TOKEN in value for value in request.headers.values()):
                return web.json_response({"message": "Bad credentials"}, status=401)
            if (instead := self.interfere(request)) is not None:
                return instead
            try:
                return await self.check(request, handler)
            except Exception as fault:
                self.faults.append(f"{request.method} {request.path}: {fault!r}")
                return web.json_response({"message": "Validation Failed"}, status=422)

        app = web.Application(middlewares=[strictly])
        app.add_routes(self.routes())
        async with TestServer(app, host="127.0.0.1") as server:
            self.origin = f"http://127.0.0.1:{server.port}"
            yield self
        assert self.faults == []
