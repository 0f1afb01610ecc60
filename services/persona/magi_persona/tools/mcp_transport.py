"""The way to an MCP server: a child process or HTTP, with only the secrets that were named."""

import os
import re
import shlex
import shutil
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
import structlog
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from magi_persona.config.mcp_server import McpServer

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


class Transport:
    def __init__(self, name: str, server: McpServer) -> None:
        self._name, self._server = name, server
        self._secrets = {*server.env.values(), *server.headers.values()}
        self.last_words = ""
        """The last line that the child wrote to its standard error."""
        self.refusal = ""
        """The last error status over HTTP, which the SDK does not pass on."""

    def open(self) -> Any:
        return self._over_http(self._server.url) if self._server.url else self._over_stdio()

    def without_secrets(self, text: str) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, "…") if len(secret) >= 8 else text
        return text

    @asynccontextmanager
    async def _over_http(self, url: str) -> AsyncIterator[Any]:
        async def note(response: httpx2.Response) -> None:
            self.refusal = f"HTTP {response.status_code}" if response.is_error else ""

        async with (
            httpx2.AsyncClient(
                headers={name: self._filled(text) for name, text in self._server.headers.items()},
                timeout=httpx2.Timeout(None, connect=10),  # Each call has its own limit.
                limits=httpx2.Limits(max_connections=None),
                event_hooks={"response": [note]},
            ) as http,
            streamable_http_client(
                self._filled(url), http_client=http, keep_open_on_network_error=True
            ) as streams,
        ):
            yield streams

    @asynccontextmanager
    async def _over_stdio(self) -> AsyncIterator[Any]:
        server = self._server
        line = os.path.expanduser(self._filled(server.command or ""))  # noqa: ASYNC240, PTH111
        command, *args = [line] if shutil.which(line) else shlex.split(line)
        # The SDK adds PATH, HOME and the like to `env`, and nothing else of ours.
        parameters = StdioServerParameters(
            command=command,
            args=[*args, *map(self._filled, server.args)],
            env={name: self._filled(text) for name, text in server.env.items()},
            cwd=server.cwd and Path(self._filled(server.cwd)).expanduser(),  # noqa: ASYNC240
        )
        reading, writing = os.pipe()
        threading.Thread(target=self._log, args=[reading], daemon=True).start()
        with os.fdopen(writing, "w") as errors:
            async with stdio_client(parameters, errors) as streams:
                yield streams

    def _log(self, pipe: int) -> None:
        with os.fdopen(pipe, errors="replace") as errors:
            for line in iter(partial(errors.readline, 65_536), ""):
                if said := self.without_secrets(line).strip()[:500]:
                    self.last_words = said
                    structlog.get_logger().debug("mcp server wrote", server=self._name, line=said)

    def _filled(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            if given := os.environ.get(found[1], "").strip():
                self._secrets.add(given)
            elif found[2] is None:
                raise ValueError(f"the variable {found[1]} is not set")
            return given or found[2]

        return _VARIABLE.sub(value, text)
