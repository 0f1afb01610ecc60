"""The council as MCP tools, behind the same keys as every other route."""

import asyncio
from importlib import import_module

from fastapi import APIRouter, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from magi_gateway.routes.dependencies import TheCaller, TheService

router = APIRouter(include_in_schema=False)


class _HandedOver(Response):
    def __init__(self, app: ASGIApp) -> None:
        super().__init__()
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


@router.post("/mcp")
async def mcp(service: TheService, caller: TheCaller) -> Response:
    # At the first request, and off the loop: the SDK takes about as long to load as all the rest.
    await asyncio.to_thread(import_module, "magi_gateway.mcp.over_http")
    from magi_gateway.mcp.over_http import HttpBackend

    return _HandedOver(HttpBackend(service, caller))
