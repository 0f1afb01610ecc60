"""HTTP to a gateway, carried across its restarts."""

import asyncio
import os
import random
import time
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any, Self

import httpx2

from magi_shared.contract.errors import ErrorBody

_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_LARGEST_EVENT = 2 << 20
_HELD_S = 5


class MagiError(Exception):
    """A request was refused, or the gateway cannot be reached. Never a rejection."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return self.message


class _Outage(Exception):
    """A failure that is worth waiting out."""


class _Busy(_Outage):
    """A limit that will pass in a moment, as when a cap is reserved for other cases."""


class Connection:
    def __init__(
        self,
        url: str | None,
        api_key: str | None,
        auth: httpx2.Auth | None = None,
        *,
        patience_s: float = 60,
    ) -> None:
        api_key = (api_key or os.environ.get("MAGI_API_KEY", "")).strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise MagiError("invalid_request", "The API key has a character that no key has")
        base = _parse(url or os.environ.get("MAGI_URL") or "http://127.0.0.1:8000")
        self._place = f"{base.scheme}://{base.netloc.decode()}"
        self._patience_s = patience_s
        self._reached = False
        self._http = httpx2.AsyncClient(
            base_url=base,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else None,
            auth=auth,
            # An event stream is never quiet for longer than 10 s.
            timeout=httpx2.Timeout(30, connect=5, pool=None),
            limits=httpx2.Limits(max_connections=None),
            trust_env=base.host not in _LOOPBACK,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def request(
        self, method: str, path: str, *, repeatable: bool = True, **options: Any
    ) -> httpx2.Response:
        since = None
        while True:
            try:
                response = await self._http.request(method, f"/api/v1/{path}", **options)
                await self._check(response)
            except (httpx2.TransportError, _Outage) as fault:
                since = since or time.monotonic()
                await self._sit_out(fault, since if repeatable else -self._patience_s)
            else:
                return response

    async def download(self, path: str, **options: Any) -> AsyncGenerator[bytes]:
        """A body of any size, in pieces. Once some of it has come, it cannot be repeated."""
        since, begun = None, False
        while True:
            try:
                async with self._http.stream("GET", f"/api/v1/{path}", **options) as response:
                    await self._check(response)
                    async for piece in response.aiter_bytes():
                        begun = True
                        yield piece
                return
            except (httpx2.TransportError, _Outage) as fault:
                since = since or time.monotonic()
                await self._sit_out(fault, -self._patience_s if begun else since)

    async def events(self, path: str, after: int) -> AsyncGenerator[str]:
        """A stream of server-sent events that never ends: it resumes from the last one."""
        since = None
        while True:
            opened = None
            try:
                async with self._http.sse(
                    f"/api/v1/{path}",
                    headers={"Last-Event-ID": str(after)},
                    max_event_size=_LARGEST_EVENT,
                ) as source:
                    await self._check(source.response)
                    opened = time.monotonic()
                    async for event in source:
                        if event.data:
                            after, since = int(event.id), None
                            yield event.data
                raise _Outage("the stream ended")
            except (httpx2.TransportError, _Outage) as fault:
                # A stream that held for a while ended the last outage, even if it was quiet.
                if not since or (opened and time.monotonic() - opened > _HELD_S):
                    since = time.monotonic()
                await self._sit_out(fault, since)

    async def _check(self, response: httpx2.Response) -> None:
        self._reached = True
        if response.is_success:
            return
        status = response.status_code
        error = MagiError("unavailable", f"{self._place} answered HTTP {status}, and not as MAGI")
        passing = status in (502, 503, 504)
        with suppress(ValueError):
            problem = ErrorBody.model_validate_json(await response.aread()).error
            error = MagiError(problem.code, problem.message)
            passing = passing and "Retry-After" in response.headers
        if status == 429 and response.headers.get("Retry-After") == "1":
            raise _Busy(error.message)
        raise _Outage(error.message) if passing else error

    async def _sit_out(self, fault: Exception, since: float) -> None:
        """An address that has never answered is more likely wrong than restarting."""
        waited = time.monotonic() - since
        if not self._reached or waited >= self._patience_s:
            if isinstance(fault, _Busy):
                raise MagiError("rate_limited", str(fault))
            cause = str(fault) or type(fault).__name__
            raise MagiError("unavailable", f"MAGI at {self._place} is unavailable: {cause}")
        await asyncio.sleep(min(0.1 + waited / 4, 2) * random.uniform(0.5, 1))


def _parse(url: str) -> httpx2.URL:
    with suppress(httpx2.InvalidURL):
        parsed = httpx2.URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host:
            return parsed
    raise MagiError("invalid_request", "The URL must be written as http(s)://HOST[:PORT]")
