"""What FastAPI hands to a route."""

from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from starlette.requests import HTTPConnection

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller


async def _service(connection: HTTPConnection) -> CaseService:
    service: CaseService = connection.app.state.service
    return service


TheService = Annotated[CaseService, Depends(_service)]


def bearer(connection: HTTPConnection) -> str | None:
    scheme, secret = get_authorization_scheme_param(connection.headers.get("Authorization"))
    return secret if scheme.lower() == "bearer" else None


def session_cookie(connection: HTTPConnection, service: CaseService) -> str | None:
    return service.sign_in.cookies.session(connection) if service.sign_in else None


async def _caller(
    connection: HTTPConnection,
    service: TheService,
    _for_openapi: Annotated[object, Depends(HTTPBearer(auto_error=False))],
) -> Caller:
    key = bearer(connection)
    if not key and (cookie := session_cookie(connection, service)):
        return await service.sessions.identify(cookie)
    return await service.api_keys.identify(key)


TheCaller = Annotated[Caller, Depends(_caller)]
