"""HTTP to a forge: its pages, its passing faults and its refusals."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import count
from typing import Any

import httpx2

from magi_shared.contract.errors import Refusal, quote

_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_TRIES = 4
_LONGEST_WAIT_S = 60


class ForgeError(Refusal):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__("unavailable", message)
        self.status = status


class Api:
    def __init__(self, forge: str, url: str, token: str, token_name: str) -> None:
        self.url = url.rstrip("/")
        self._forge, self._token_name = forge, token_name
        self._http = httpx2.AsyncClient(
            base_url=self.url,
            headers={"Authorization": f"Bearer {token}", "User-Agent": "magi"},
            timeout=httpx2.Timeout(30, connect=10),
            trust_env=httpx2.URL(url).host not in _LOOPBACK,
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    async def get(self, path: str, **query: str | int) -> Any:
        return self._json(await self.request("GET", path, params=query))

    async def send(self, method: str, path: str, **fields: object) -> Any:
        response = await self.request(method, path, json=fields)
        return self._json(response) if response.content else None

    async def pages(self, path: str, size_name: str = "per_page") -> AsyncIterator[Any]:
        """By number, since a `Link` may name another host, which must not get the token."""
        seen = 0
        for page in count(1):
            response = await self.request("GET", path, params={size_name: 100, "page": page})
            items = self._json(response)
            for item in items:
                yield item
            seen += len(items)
            more = "next" in response.links or seen < int(response.headers.get("X-Total-Count", 0))
            if not (items and more):
                return

    async def request(self, method: str, path: str, **options: Any) -> httpx2.Response:
        """A POST is repeated only if it was turned away, or it might be posted twice."""
        for attempt in count(1):
            wait_s = attempt / 2 if method != "POST" else None
            try:
                response = await self._http.request(method, path, **options)
            except httpx2.TransportError as fault:
                cause = str(fault) or type(fault).__name__
                error = ForgeError(f"{self._forge} at {self._host} is unavailable: {cause}")
            else:
                if response.is_success:
                    return response
                error = self._refused(response)
                if not response.is_server_error:
                    wait_s = _asked_wait_s(response)
            if wait_s is None or attempt == _TRIES:
                break
            await asyncio.sleep(wait_s)
        raise error

    @property
    def _host(self) -> str:
        return self._http.base_url.netloc.decode()

    def _json(self, response: httpx2.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise ForgeError(f"{self._host} answered, but not as {self._forge} does") from None

    def _refused(self, response: httpx2.Response) -> ForgeError:
        status, request = response.status_code, response.request
        message = f"{self._forge} answered HTTP {status} to {request.method} {request.url.path}"
        with suppress(ValueError, KeyError, TypeError):
            message += f": {quote(response.json()['message'], 200)}"
        if status in (401, 403, 404):
            message += f". Check that {self._token_name} may read and comment on this pull request"
        return ForgeError(message, status)


def _asked_wait_s(response: httpx2.Response) -> float | None:
    asked = response.headers.get("Retry-After", "")
    return int(asked) if asked.isdecimal() and int(asked) <= _LONGEST_WAIT_S else None
