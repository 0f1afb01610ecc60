"""What this server is, and what it runs."""

import asyncio
from importlib.metadata import version

from fastapi import APIRouter
from pydantic import Field

from magi_gateway.routes.dependencies import TheCaller, TheOffice
from magi_shared.contract.base import Frozen
from magi_shared.contract.councils import Council
from magi_shared.contract.later_keys import ADDED
from magi_shared.models.catalogue import Catalogue, catalogue_of
from magi_shared.stores.agent_registry import Card

router = APIRouter(prefix="/api/v1", tags=["catalogue"])


class Server(Frozen):
    version: str
    keys_required: bool
    demo: bool = Field(description="It only replays recorded cases")
    instance: str | None = Field(description="Tells one run of `magi up` from another")
    later_keys: list[str] = Field(
        description="The keys added since the first release that it knows"
    )


class Agents(Frozen):
    agents: list[Card]


class Councils(Frozen):
    councils: tuple[Council, ...]


@router.get("/server")
async def server(office: TheOffice) -> Server:
    """This needs no key."""
    return Server(
        version=version("magi-council"),
        keys_required=office.keyring.required,
        demo=office.demo,
        instance=office.keyring.operator,
        later_keys=sorted(ADDED),
    )


@router.get("/agents")
async def agents(office: TheOffice, _: TheCaller) -> Agents:
    return Agents(agents=await office.bus.roster.cards())


@router.get("/councils")
async def councils(office: TheOffice, _: TheCaller) -> Councils:
    return Councils(councils=await office.bus.councils.all())


@router.get("/models")
async def models(office: TheOffice, _: TheCaller) -> Catalogue:
    """The models that the operator allows in `agent_configs`."""
    allowed = {card.name: card.models for card in await office.bus.roster.cards()}
    return await asyncio.to_thread(catalogue_of, allowed)
