"""The HTTP server that every service has, for probes and metrics at least."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from magi_shared.contract.errors import Refusal
from magi_shared.service.host import Host


def with_probes(hosts: Sequence[Host]) -> ASGIApp:
    """Probes and metrics for the services in this process, and behind them a service's own app."""

    def unready() -> Response | None:
        cause = next(filter(None, (host.not_ready() for host in hosts)), None)
        error = {"code": "unavailable", "message": cause}
        return JSONResponse({"error": error}, 503, {"Retry-After": "1"}) if cause else None

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        app: ASGIApp
        match scope["path"]:
            case "/healthz":
                app = JSONResponse({"status": "ok"})
            case "/readyz":
                app = unready() or JSONResponse({"status": "ok"})
            case "/metrics":
                app = Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
            case _:
                own = next((host.app for host in hosts if host.app), None)
                app = own or unready() or Response(status_code=404)
        await app(scope, receive, send)

    return serve


def listen(host: str, port: int) -> socket.socket:
    """Take the port before anything else starts, so that a clash is reported plainly."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Refusal("unavailable", f"Cannot listen on {host}:{port}: {error.strerror}") from None
    # asyncio sets this only on sockets that it made. Without it, small frames wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the command's business: it stops several things in order."""
        yield


@asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    server = _Server(
        uvicorn.Config(
            app,
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=3,
            # Well above the request limit, so that a frame too large is answered and not cut off.
            ws_max_size=4 << 20,
            ws_per_message_deflate=False,
        )
    )
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task
