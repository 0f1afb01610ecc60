"""Who the caller is."""

from datetime import datetime
from typing import Literal, get_args

from fastapi import APIRouter
from pydantic import Field

from magi_gateway.routes.dependencies import TheCaller
from magi_shared.contract.base import Frozen
from magi_shared.contract.keys import Scope

router = APIRouter(prefix="/api/v1", tags=["access"])


class Me(Frozen):
    owner: str
    name: str | None = Field(description="Of a person who has signed in")
    person: str = Field(description="What their decisions are signed with")
    via: Literal["key", "session"] | None = Field(description="Null where nothing was needed")
    scopes: list[str] = Field(description="All that they hold, with those that `admin` includes")
    groups: list[str]
    expires: datetime | None = Field(description="When their key or session ends")


@router.get("/me")
async def me(caller: TheCaller) -> Me:
    shown = caller.key or caller.session
    return Me(
        owner=caller.owner,
        name=caller.name,
        person=caller.person,
        via="key" if caller.key else "session" if caller.session else None,
        scopes=[scope for scope in get_args(Scope) if caller.has(scope)],
        groups=sorted(caller.groups),
        expires=shown and shown.expires,
    )
