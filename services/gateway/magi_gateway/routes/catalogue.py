"""What this server is, and what it runs."""

import asyncio
from importlib.metadata import version

from fastapi import APIRouter
from pydantic import Field

from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import Frozen
from magi_shared.contract.councils import Council
from magi_shared.contract.later_keys import ADDED
from magi_shared.models.catalogue import Catalogue, catalogue_of
from magi_shared.stores.agent_registry import Card

router = APIRouter(prefix="/api/v1", tags=["catalogue"])


class Server(Frozen):
    version: str
    keys_required: bool
    sign_in_url: str | None = Field(description="Where a browser signs in with OpenID Connect")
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
async def server(service: TheService) -> Server:
    """This needs no key."""
    return Server(
        version=version("magi-council"),
        keys_required=service.api_keys.required,
        sign_in_url=service.sign_in.url if service.sign_in else None,
        demo=service.demo,
        instance=service.api_keys.operator,
        later_keys=sorted(ADDED),
    )


@router.get("/agents")
async def agents(service: TheService, _: TheCaller) -> Agents:
    return Agents(agents=await service.bus.agents.cards())


@router.get("/councils")
async def councils(service: TheService, _: TheCaller) -> Councils:
    return Councils(councils=await service.bus.councils.all())


@router.get("/models")
async def models(service: TheService, _: TheCaller) -> Catalogue:
    """The models that the operator allows in `agent_configs`."""
    allowed = {card.name: card.models for card in await service.bus.agents.cards()}
    return await asyncio.to_thread(catalogue_of, allowed)
