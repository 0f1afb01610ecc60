"""The console's cookies, and which requests may use the one that holds a session."""

import httpx2
from starlette.requests import HTTPConnection
from starlette.responses import Response

SESSION = "magi_session"


class Cookies:
    def __init__(self, public_url: str) -> None:
        url = httpx2.URL(public_url)
        self._origin = f"{url.scheme}://{url.netloc.decode()}"
        self._secure = url.scheme == "https"
        # A browser lets no other host of the same domain set a cookie that is named so.
        self._prefix = "__Host-" if self._secure else ""

    def get(self, connection: HTTPConnection, name: str) -> str | None:
        return connection.cookies.get(self._prefix + name)

    def put(self, response: Response, name: str, value: str, seconds: int) -> None:
        # Lax, since the provider sends the browser back from another site.
        response.set_cookie(
            self._prefix + name, value, seconds, secure=self._secure, httponly=True, samesite="lax"
        )

    def remove(self, response: Response, name: str) -> None:
        self.put(response, name, "", 0)

    def session(self, connection: HTTPConnection) -> str | None:
        """Only the console's own page may use it, whatever MAGI_ALLOWED_ORIGINS says."""
        return self.get(connection, SESSION) if self.is_from_console(connection) else None

    def is_from_console(self, connection: HTTPConnection) -> bool:
        """A browser names the origin of every socket, and of every request that is not a read."""
        if origin := connection.headers.get("origin"):
            return origin == self._origin
        site = connection.headers.get("sec-fetch-site", "none")
        return connection.scope.get("method") in ("GET", "HEAD") and site in ("same-origin", "none")
