"""Who is signed in, and signing them out. It takes the scope `admin`."""

from typing import Annotated

from fastapi import APIRouter, Query

from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import Frozen
from magi_shared.contract.sessions import Session

router = APIRouter(prefix="/api/v1/sessions", tags=["access"])


class Sessions(Frozen):
    sessions: list[Session]


class SessionsEnded(Frozen):
    ended: int


@router.get("")
async def sessions(service: TheService, caller: TheCaller) -> Sessions:
    caller.require("admin")
    return Sessions(sessions=await service.sessions.in_force())


@router.delete("")
async def revoke_sessions(
    person: Annotated[str, Query(min_length=1, description="Their owner, or their name")],
    service: TheService,
    caller: TheCaller,
) -> SessionsEnded:
    """End every session of one person, with its sockets and streams, on every gateway."""
    caller.require("admin")
    return SessionsEnded(ended=await service.sessions.revoke_all_of(person.strip(), caller))
