"""Signing in and out of the console. These are for a browser, and are no part of the API."""

from typing import TYPE_CHECKING

from fastapi import APIRouter, Request, Response

from magi_gateway.application.case_service import CaseService
from magi_gateway.routes.dependencies import TheService
from magi_shared.contract.errors import Refusal

if TYPE_CHECKING:
    from magi_gateway.auth.sign_in import SignIn

router = APIRouter(include_in_schema=False)


@router.get("/auth/sign-in")
async def begin(service: TheService, page: str = "", afresh: bool = False) -> Response:
    return await _sign_in(service).begin(page, afresh=afresh)


@router.get("/auth/callback")
async def finish(request: Request, service: TheService) -> Response:
    return await _sign_in(service).finish(request)


@router.delete("/api/v1/me/session")
async def sign_out(request: Request, service: TheService) -> Response:
    return await _sign_in(service).sign_out(request)


def _sign_in(service: CaseService) -> "SignIn":
    if not service.sign_in:
        raise Refusal("not_found", "This server has no OpenID provider. Set MAGI_OIDC_ISSUER")
    return service.sign_in
