"""Plain HTTP to a model's server. An SDK would take seconds to import, and double a call's CPU."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from io import BytesIO
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from pydantic_core import from_json

from magi_shared.models.bodies import encode
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.error_responses import failure_for
from magi_shared.models.http_model import Arrivals
from magi_shared.models.rate_limits import limits_in
from magi_shared.models.sse import Events
from magi_shared.models.vocabulary import Json, LimitsStated
from magi_shared.waiting import at_most

# The caller keeps the deadline, and watches for silence.
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10)

_EAGER_EVENTS = 10
"""An answer's first words are never held back, and nor is its end."""
_FEW_STREAMS, _READS_A_SECOND, _LONGEST_PAUSE_S = 30, 250, 0.4


class HttpTransport:
    def __init__(self, endpoint: Endpoint, base_url: str, headers: Mapping[str, str]) -> None:
        """This reads certificates and settings, so it belongs in a thread."""
        self._base = urlsplit(base_url)
        self._local = endpoint.spec.provider == "local"
        self._headers = {
            "content-type": "application/json",
            "user-agent": f"magi-council/{version('magi-council')}",
            **headers,
        }
        if endpoint.login:
            self._headers["authorization"] = aiohttp.encode_basic_auth(*endpoint.login)
        # aiohttp would look these up in a thread for every request.
        proxies = {} if self._local or proxy_bypass(self._base.netloc) else getproxies()
        proxy = proxies.get(self._base.scheme) or proxies.get("all")
        self._proxy = proxy if not proxy or "://" in proxy else f"http://{proxy}"
        self._tls: Any = True
        if self._base.scheme == "https":
            import httpx2

            self._tls = httpx2.create_ssl_context()  # The system's roots, or SSL_CERT_FILE.
        self._session: aiohttp.ClientSession | None = None
        self._streams = 0
        self.server = ""
        """What the server last called itself."""

    async def stream(
        self, endpoint: Endpoint, path: str, body: Json, headers: Mapping[str, str]
    ) -> Arrivals:
        async with await self._send(endpoint, path, body, headers) as response:
            endpoint.check_stream(response.headers)
            self.server = response.headers.get("server", "")
            if limits := limits_in(response.headers):
                yield LimitsStated(limits)
            events, due, count = Events(), asyncio.Event(), 0
            response.content.on_eof(due.set)
            self._streams += 1
            try:
                while received := await response.content.readany():
                    yield (arrived := events.feed(received))
                    count += len(arrived)
                    if count > _EAGER_EVENTS and self._streams > _FEW_STREAMS:
                        await self._let_gather(response.content, due)
            except aiohttp.ClientError:
                raise endpoint.cut() from None
            except ValueError:
                raise endpoint.garbled() from None
            finally:
                self._streams -= 1

    async def _let_gather(self, content: aiohttp.StreamReader, due: asyncio.Event) -> None:
        """A busy process takes text in larger pieces, and so stores and sends fewer events."""
        if not content.is_eof():
            due.clear()
            await at_most(min(self._streams / _READS_A_SECOND, _LONGEST_PAUSE_S), due)

    async def ask(self, endpoint: Endpoint, path: str, body: Json | None = None) -> Json:
        """From a route that a server may lack, and then the answer is empty."""
        async with await self._send(endpoint, path, body, {}, optional=True) as response:
            answer = await _body(response)
        return answer if isinstance(answer, dict) and response.ok else {}

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _send(
        self,
        endpoint: Endpoint,
        path: str,
        body: Json | None,
        headers: Mapping[str, str],
        *,
        optional: bool = False,
    ) -> aiohttp.ClientResponse:
        self._session = self._session or aiohttp.ClientSession(
            # llama.cpp drops some connections that are used again.
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls, force_close=self._local),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=self._headers,
            proxy=self._proxy,
            timeout=_TIMEOUT,
        )
        try:
            response = await self._session.request(
                "GET" if body is None else "POST",
                self._base._replace(path=self._base.path.rstrip("/") + path).geturl(),
                data=None if body is None else _payload(encode(body)),
                headers=headers,
                allow_redirects=False,  # The key would go along to wherever it leads.
            )
        except (aiohttp.ClientError, OSError) as error:
            raise endpoint.unreachable(error) from None
        if response.status < 300 or (optional and response.status == 404):
            return response
        async with response:
            raise failure_for(endpoint, response.status, await _body(response), response.headers)


async def _body(response: aiohttp.ClientResponse) -> object:
    data = b""
    with suppress(aiohttp.ClientError, ValueError):
        return from_json(data := await response.read())
    return data.decode(errors="replace")


def _payload(data: bytes) -> bytes | BytesIO:
    """aiohttp warns of a large body unless it can send it in parts."""
    return data if len(data) < 1 << 20 else BytesIO(data)
