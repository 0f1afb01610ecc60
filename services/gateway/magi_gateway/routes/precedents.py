"""What people have decided for a council."""

from typing import Annotated

from fastapi import APIRouter, Query

from magi_gateway.application import precedents
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.precedents import (
    Imported,
    PrecedentFilters,
    PrecedentImport,
    PrecedentPage,
)
from magi_shared.contract.request import CouncilName

router = APIRouter(prefix="/api/v1/councils/{council}/precedents", tags=["trust"])


@router.post("")
async def add_precedents(
    council: CouncilName, given: PrecedentImport, service: TheService, caller: TheCaller
) -> Imported:
    """Import decisions that people have made. It takes the scope `admin`."""
    return await precedents.add(service, caller, council, given)


@router.get("")
async def list_precedents(
    council: CouncilName,
    wanted: Annotated[PrecedentFilters, Query()],
    service: TheService,
    caller: TheCaller,
) -> PrecedentPage:
    """Yours, or with `read-all` everyone's. The newest come first, or the most like `q`."""
    return await precedents.page(service, caller, council, wanted)


@router.delete("/{id}", status_code=204)
async def remove_precedent(
    council: CouncilName, id: str, service: TheService, caller: TheCaller
) -> None:
    """A case keeps its label. It takes the scope `admin`."""
    await precedents.remove(service, caller, council, id)
