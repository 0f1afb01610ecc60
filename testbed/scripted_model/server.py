"""The HTTP side: it checks a call, asks the script, and plays the reply with its faults."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self

from aiohttp import web

from testbed.scripted_model.anthropic_wire import Anthropic, Bedrock, Vertex
from testbed.scripted_model.embeddings import embed
from testbed.scripted_model.openai_wire import OpenAI
from testbed.scripted_model.prompt_cache import PromptCache
from testbed.scripted_model.rate_limit import RateLimit
from testbed.scripted_model.responses_wire import Responses
from testbed.scripted_model.script import Reply, Script, Seen, default
from testbed.scripted_model.wire import Wire

API_KEY = "scripted-dummy-key"
"""The one key that is accepted, also as a Bedrock bearer token or an AWS access key id."""

ROUTES: dict[str, type[Wire]] = {
    "/v1/messages": Anthropic,
    "/model/{model}/invoke-with-response-stream": Bedrock,
    "/projects/{project}/locations/{region}/publishers/anthropic/models/{model}:{verb}": Vertex,
    "/v1/chat/completions": OpenAI,
    "/v1/responses": Responses,
}


class ScriptedModel:
    """Serves on a free loopback port, in the running event loop, for an `async with` block."""

    url: str

    def __init__(
        self,
        script: Script = default,
        *,
        keep_calls: bool = True,
        needs_key: bool = True,
        window: int = 1_000_000,
    ) -> None:
        self.script = script
        self.calls: list[Seen] = []
        self.call_count = 0
        self.objections: list[str] = []
        """Why each request was refused that the real API would refuse."""
        self.window = window
        self.limit: RateLimit | None = None
        self.idle = asyncio.Event()
        """Set while no reply is being played."""
        self.idle.set()
        self.app = web.Application(client_max_size=32 << 20)
        self.app.add_routes(web.post(p, partial(self._answer, w)) for p, w in ROUTES.items())
        self.app.router.add_post("/v1/embeddings", embed)
        self.app.router.add_get("/calls", self._count)
        self.app.router.add_get("/objections", self._objections)
        self._keep_calls, self._needs_key = keep_calls, needs_key
        self._playing = 0
        self._cache = PromptCache()

    @property
    def env(self) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": API_KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": API_KEY,
        }

    async def __aenter__(self) -> Self:
        self._runner = web.AppRunner(
            self.app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    async def _count(self, _: web.Request) -> web.Response:
        return web.json_response(self.call_count)

    async def _objections(self, _: web.Request) -> web.Response:
        return web.json_response(self.objections)

    def _object(self, wire: Wire, objection: str) -> web.Response:
        self.objections.append(objection)
        return _refuse(wire, Reply(status=400, error_message=objection))

    async def _answer(self, wire_type: type[Wire], request: web.Request) -> web.StreamResponse:
        body = await request.json()
        named = request.match_info.get("model")
        wire = wire_type(named or body.get("model", ""), body)
        if self._needs_key and not _has_key(request):
            return _refuse(wire, Reply(status=401))
        if objection := wire.objection():
            return self._object(wire, objection)
        if not named and not body.get("stream"):
            return _refuse(wire, Reply(status=400, error_message="This server only streams"))
        seen = wire.seen()
        if seen.input_tokens > self.window:
            sizes = f"{seen.input_tokens} tokens > {self.window} maximum"
            return self._object(wire, f"prompt is too long: {sizes}")
        headers: dict[str, str] = {}
        if self.limit:
            taken, headers = self.limit.admit(seen.input_tokens, time.monotonic())
            if not taken:
                message = f"Rate limit reached for {self.limit.measure}"
                return _refuse(wire, Reply(status=429, error_message=message, headers=headers))
        if isinstance(wire, Anthropic):
            read, written = self._cache.use(wire.model, body)
            seen = replace(seen, cache_read=read, cache_write=written)
        self.call_count += 1
        if self._keep_calls:
            self.calls.append(seen)
        reply = self.script(seen)
        if reply.status != 200:
            return _refuse(wire, reply)
        headers |= {"Content-Type": wire.content_type, **reply.headers}
        if reply.raw is not None:
            return web.Response(body=reply.raw, headers=headers)
        response = web.StreamResponse(headers=headers)
        self._playing += 1
        self.idle.clear()
        try:
            with suppress(ConnectionError):
                await _play(wire, seen, reply, request, response)
        finally:
            self._playing -= 1
            if not self._playing:
                self.idle.set()
        return response


def _has_key(request: web.Request) -> bool:
    authorization = request.headers.get("Authorization", "")
    return (
        request.headers.get("X-Api-Key") == API_KEY
        or authorization == f"Bearer {API_KEY}"
        or authorization.startswith(f"AWS4-HMAC-SHA256 Credential={API_KEY}/")
    )


def _refuse(wire: Wire, reply: Reply) -> web.Response:
    headers = {} if reply.retry_after is None else {"Retry-After": f"{reply.retry_after:g}"}
    body = reply.raw or json.dumps(wire.error(reply.status, reply.error_message)).encode()
    return web.json_response(body=body, status=reply.status, headers={**headers, **reply.headers})


async def _play(
    wire: Wire, seen: Seen, reply: Reply, request: web.Request, response: web.StreamResponse
) -> None:
    clock = asyncio.get_running_loop().time
    start = clock()
    thought, text, calls = wire.deltas(reply)
    pieces = thought + text + calls
    half = len(thought) + len(text or calls) // 2

    async def send(indices: range) -> None:
        for i in indices:
            # Each delta has its own time on the clock, so that lateness does not add up.
            await asyncio.sleep(start + reply.seconds * i / max(len(pieces) - 1, 1) - clock())
            await response.write(pieces[i])

    await response.prepare(request)
    await response.write(wire.opening(seen))
    await send(range(half))
    if reply.gate:
        await reply.gate.wait()
    for seconds in reply.pings:
        await asyncio.sleep(seconds)
        await response.write(wire.ping())
    match reply.fault:
        case None:
            await send(range(half, len(pieces)))
            await asyncio.sleep(start + reply.seconds - clock())
            await response.write_eof(wire.closing(seen, reply))
        case "silence":
            await asyncio.Event().wait()
        case "drop" if request.transport:
            request.transport.close()
        case "error_event":
            await response.write(wire.error_event(reply.error_message))
