"""A browser's way to the provider and back, and out again.

What a sign-in needs to remember is in a cookie, so it may begin and end on different gateways.
"""

import math
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from typing import Literal

import structlog
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from magi_gateway.auth.cookies import SESSION, Cookies
from magi_gateway.auth.openid import Attempt, Provider, ProviderFault
from magi_gateway.auth.sessions import Sessions
from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.settings import Settings

_ATTEMPT_S = 15 * 60
_PAGE = re.compile(r"#/[!-~]{0,1000}")

Why = Literal["stale", "denied", "provider", "no_access", "unavailable"]
"""The console has the words for each, so that an address cannot put its own on the page."""


class _Away(Frozen):
    attempt: Attempt
    page: str


class SignIn:
    def __init__(self, settings: Settings, sessions: Sessions) -> None:
        self._provider = Provider(settings)
        self._sessions = sessions
        self._console = settings.public_url.rstrip("/")
        self._session_s = math.ceil(settings.session_hours * 3600)
        self.cookies = Cookies(settings.public_url)
        self.url = f"{self._console}/auth/sign-in"

    async def begin(self, page: str, *, afresh: bool) -> Response:
        page = page if _PAGE.fullmatch(page) else ""
        try:
            url, attempt = await self._provider.begin(afresh=afresh)
        except ProviderFault as fault:
            return self._turn_away("provider", page, cause=str(fault))
        response = RedirectResponse(url, 303)
        away = urlsafe_b64encode(_Away(attempt=attempt, page=page).model_dump_json().encode())
        self.cookies.put(response, _cookie_of(attempt.state), away.decode(), _ATTEMPT_S)
        return response

    async def finish(self, request: Request) -> Response:
        if not (away := self._away(request)):
            # Some providers leave the state out of a refusal.
            refused = "error" in request.query_params
            return self._refused(request, "") if refused else self._turn_away("stale", "")
        try:
            response = await self._let_in(request, away)
        except ProviderFault as fault:
            response = self._turn_away("provider", away.page, cause=str(fault))
        except BUS_FAULTS:
            response = self._turn_away("unavailable", away.page)
        self.cookies.remove(response, _cookie_of(away.attempt.state))
        return response

    async def sign_out(self, request: Request) -> Response:
        if not self.cookies.is_from_console(request):
            raise Refusal("forbidden", f"Only the console at {self._console} can sign out")
        await self._end_session(request)
        response = Response(status_code=204)
        self.cookies.remove(response, SESSION)
        return response

    def _away(self, request: Request) -> _Away | None:
        """None unless this browser began the sign-in that the provider is answering."""
        state = request.query_params.get("state", "")
        with suppress(ValueError):
            kept = self.cookies.get(request, _cookie_of(state)) or ""
            away = _Away.model_validate_json(urlsafe_b64decode(kept))
            return away if away.attempt.state == state else None
        return None

    async def _let_in(self, request: Request, away: _Away) -> Response:
        if not (code := request.query_params.get("code")):
            return self._refused(request, away.page)
        person = await self._provider.finish(away.attempt, code)
        # Whoever used this browser before may still have a tab open.
        await self._end_session(request)
        if not (secret := await self._sessions.begin(person)):
            return self._turn_away("no_access", away.page, name=person.name, groups=person.groups)
        response = RedirectResponse(f"{self._console}/{away.page}", 303)
        self.cookies.put(response, SESSION, secret, self._session_s)
        return response

    async def _end_session(self, request: Request) -> None:
        if secret := self.cookies.get(request, SESSION):
            await self._sessions.end(secret)

    def _refused(self, request: Request, page: str) -> Response:
        error, words = (request.query_params.get(name) for name in ("error", "error_description"))
        why: Why = "denied" if error == "access_denied" else "provider"
        return self._turn_away(why, page, cause=f"{error}: {words}"[:300])

    def _turn_away(self, why: Why, page: str, **known: object) -> Response:
        structlog.get_logger().warning("sign-in failed", why=why, **known)
        return RedirectResponse(f"{self._console}/?sign_in={why}{page}", 303)


def _cookie_of(state: str) -> str:
    """One for each attempt, since several tabs may be signing in at once."""
    return f"magi_sign_in_{state[:12]}"
