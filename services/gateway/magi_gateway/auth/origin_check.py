"""Keeps other sites out: their pages by `Origin`, and their rebound names by `Host`."""

from collections.abc import Sequence

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from magi_gateway.errors import in_our_words, refuse
from magi_shared.contract.errors import Refusal, quote

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_ALWAYS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # The console's files have no hash in their names, so a cache could mix two releases.
    "Cache-Control": "no-cache",
}


class OriginCheck:
    def __init__(self, app: ASGIApp, hosts: Sequence[str], origins: Sequence[str]) -> None:
        self._app, self._origins = app, origins
        self._hosts = [*_LOOPBACK, *map(_name_in, hosts)]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ALWAYS)
            await send(message)

        app = self._app
        if objection := self._objection(Headers(scope=scope)):
            app = refuse(Refusal("forbidden", objection))
        await app(scope, receive, in_our_words(scope, receive, send_safely))

    def _objection(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        name = _name_in(host)
        if not any(_admits(allowed, name) for allowed in self._hosts):
            return f"The host {quote(name)} is not allowed. Add it to MAGI_ALLOWED_HOSTS"
        own = origin in ("", f"http://{host}", f"https://{host}")
        if not (own or origin in self._origins or "*" in self._origins):
            return f"The origin {quote(origin)} is not allowed. Add it to MAGI_ALLOWED_ORIGINS"
        return None


def _name_in(host: str) -> str:
    name, colon, port = host.lower().rpartition(":")
    return name if colon and port.isdigit() else host.lower()


def _admits(allowed: str, name: str) -> bool:
    return name.endswith(allowed[1:]) if allowed.startswith("*") else name == allowed
