"""Sending a request to `--url` before the client is loaded, which takes longer than all else.

The seats are then at work while it loads. If anything is amiss, the request is simply sent again
in the usual way, under the same id, and that reports the cause.
"""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlsplit

_TIMEOUT_S = 2
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


@contextmanager
def head_start(url: str | None, fields: dict[str, Any]) -> Iterator[bool]:
    """Gives whether the case is filed. If the block fails, a case still running is cancelled."""
    url = url or os.environ.get("MAGI_URL")
    if not url or any(name.upper() == "MAGI_MODEL" for name in os.environ):
        yield False
        return
    case_id = fields.setdefault("case_id", os.urandom(16).hex())
    filed = True  # It may be, from the moment that it is sent.
    try:
        filed = _send(url, "POST", "cases", fields).get("case_id") == case_id
        yield filed
    except BaseException:
        case = f"cases/{quote(case_id, safe='')}"
        if filed and _send(url, "GET", case).get("status") == "running":
            _send(url, "POST", f"{case}/cancel")
        raise


def _send(url: str, method: str, path: str, body: object = None) -> dict[str, Any]:
    """The answer, or nothing. It knows neither proxies nor passwords in a URL, and leaves those."""
    with suppress(OSError, ValueError, HTTPException):
        parts = urlsplit(url.strip())
        kind = {"http": HTTPConnection, "https": HTTPSConnection}.get(parts.scheme)
        proxies = [name for name in os.environ if name.lower().endswith("_proxy")]
        if not (kind and parts.hostname) or parts.username:
            return {}
        if proxies and parts.hostname not in _LOOPBACK:
            return {}
        headers = {"Content-Type": "application/json"}
        if key := os.environ.get("MAGI_API_KEY", "").strip():
            headers["Authorization"] = f"Bearer {key}"
        data = json.dumps(body, ensure_ascii=False).encode() if body else None
        with closing(kind(parts.netloc, timeout=_TIMEOUT_S)) as connection:
            connection.request(method, f"{parts.path.rstrip('/')}/api/v1/{path}", data, headers)
            if isinstance(answer := json.load(connection.getresponse()), dict):
                return answer
    return {}
