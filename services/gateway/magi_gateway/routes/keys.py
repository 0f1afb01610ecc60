"""Managing API keys. It takes the scope `admin`."""

from fastapi import APIRouter

from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import Frozen
from magi_shared.contract.keys import Key, KeyRequest, NewKey

router = APIRouter(prefix="/api/v1/keys", tags=["keys"])


class Keys(Frozen):
    keys: list[Key]


@router.post("", status_code=201)
async def create(wanted: KeyRequest, service: TheService, caller: TheCaller) -> NewKey:
    """From the first key on, every caller needs one."""
    caller.require("admin")
    return await service.api_keys.create(wanted, caller)


@router.get("")
async def keys(service: TheService, caller: TheCaller) -> Keys:
    caller.require("admin")
    return Keys(keys=await service.api_keys.keys())


@router.delete("/{key_id}", status_code=204)
async def revoke(key_id: str, service: TheService, caller: TheCaller) -> None:
    """Its open sockets and streams end too, on every gateway."""
    caller.require("admin")
    await service.api_keys.revoke(key_id, caller)
