"""What FastAPI hands to a route."""

from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from starlette.requests import HTTPConnection

from magi_gateway.application.case_service import Office
from magi_gateway.auth.caller import Caller


async def _office(connection: HTTPConnection) -> Office:
    office: Office = connection.app.state.office
    return office


TheOffice = Annotated[Office, Depends(_office)]


def bearer(connection: HTTPConnection) -> str | None:
    scheme, secret = get_authorization_scheme_param(connection.headers.get("Authorization"))
    return secret if scheme.lower() == "bearer" else None


async def _caller(
    connection: HTTPConnection,
    office: TheOffice,
    _for_openapi: Annotated[object, Depends(HTTPBearer(auto_error=False))],
) -> Caller:
    return await office.keyring.identify(bearer(connection))


TheCaller = Annotated[Caller, Depends(_caller)]
