"""Managing API keys. It takes the scope `admin`."""

from fastapi import APIRouter

from magi_gateway.routes.dependencies import TheCaller, TheOffice
from magi_shared.contract.base import Frozen
from magi_shared.contract.keys import Key, KeyRequest, NewKey

router = APIRouter(prefix="/api/v1/keys", tags=["keys"])


class Keys(Frozen):
    keys: list[Key]


@router.post("", status_code=201)
async def create(wanted: KeyRequest, office: TheOffice, caller: TheCaller) -> NewKey:
    """From the first key on, every caller needs one."""
    caller.require("admin")
    return await office.keyring.create(wanted)


@router.get("")
async def keys(office: TheOffice, caller: TheCaller) -> Keys:
    caller.require("admin")
    return Keys(keys=await office.keyring.keys())


@router.delete("/{key_id}", status_code=204)
async def revoke(key_id: str, office: TheOffice, caller: TheCaller) -> None:
    """Its open sockets and streams end too, on every gateway."""
    caller.require("admin")
    await office.keyring.revoke(key_id)
