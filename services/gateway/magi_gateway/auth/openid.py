"""The OpenID provider, through Authlib: the authorization code flow, with PKCE and a nonce."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from joserfc.errors import JoseError

from magi_gateway.auth.people import person_in
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal
from magi_shared.contract.sessions import Person
from magi_shared.settings import Settings

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TIMEOUT_S = 10


class ProviderFault(Exception):
    """It could not be reached, it refused, or what it said did not pass the checks."""


class Attempt(Frozen):
    """What the browser keeps while it is away at the provider."""

    state: str
    nonce: str
    code_verifier: str


class Provider:
    """It is first called when somebody signs in, so a gateway starts while it is down."""

    def __init__(self, settings: Settings) -> None:
        issuer = _checked_issuer(settings)
        secret = settings.oidc_client_secret
        scopes = dict.fromkeys(("openid", "profile", "email", *settings.oidc_extra_scopes))
        self._redirect_uri = f"{settings.public_url.rstrip('/')}/auth/callback"
        self._groups_claim = settings.oidc_groups_claim
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.oidc_client_id,
            client_secret=secret and secret.get_secret_value(),
            server_metadata_url=f"{str(issuer).rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(scopes),
                "code_challenge_method": "S256",
                "timeout": _TIMEOUT_S,
                "trust_env": issuer.host not in _LOOPBACK,
            },
        )

    async def begin(self, *, afresh: bool) -> tuple[str, Attempt]:
        """Where to send the browser. With `afresh`, the provider is to ask again who it is."""
        prompt = {"prompt": "login"} if afresh else {}
        with _as_provider_fault():
            made = await self._client.create_authorization_url(self._redirect_uri, **prompt)
        return made["url"], Attempt.model_validate(made)

    async def finish(self, attempt: Attempt, code: str) -> Person:
        with _as_provider_fault():
            token = await self._client.fetch_access_token(
                self._redirect_uri, code=code, code_verifier=attempt.code_verifier
            )
            if not (claims := await self._client.parse_id_token(token, attempt.nonce)):
                raise ProviderFault("It gave no ID token")
            # Some providers keep the ID token short, and tell the rest when they are asked.
            can_be_asked = "userinfo_endpoint" in self._client.server_metadata
            if self._groups_claim not in claims and can_be_asked:
                claims = await self._client.userinfo(token=token | {"userinfo": claims}) | claims
            return person_in(claims, self._groups_claim)


@contextmanager
def _as_provider_fault() -> Iterator[None]:
    try:
        yield
    except (AuthlibBaseError, JoseError, httpx2.HTTPError, json.JSONDecodeError) as fault:
        raise ProviderFault(f"{type(fault).__name__}: {fault}") from fault


def _checked_issuer(settings: Settings) -> httpx2.URL:
    for name in ("oidc_issuer", "oidc_client_id", "group_scopes", "public_url"):
        if not getattr(settings, name):
            message = f"Signing in with OpenID Connect needs MAGI_{name.upper()} too"
            raise Refusal("invalid_request", message)
    issuer = _url("MAGI_OIDC_ISSUER", settings.oidc_issuer or "")
    _url("MAGI_PUBLIC_URL", settings.public_url)
    if issuer.scheme != "https" and issuer.host not in _LOOPBACK:
        raise Refusal("invalid_request", "MAGI_OIDC_ISSUER must use https, unless it is loopback")
    if "/.well-known/" in issuer.path:
        raise Refusal("invalid_request", "MAGI_OIDC_ISSUER must end before /.well-known/")
    return issuer


def _url(name: str, text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise Refusal("invalid_request", f"{name} must be written as http(s)://HOST[:PORT]")
    return url
