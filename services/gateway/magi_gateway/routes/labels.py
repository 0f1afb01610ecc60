"""Marking a closed ruling right or wrong."""

from typing import Annotated

from fastapi import APIRouter, Query

from magi_gateway.application import labels as labelling
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.request import CouncilName
from magi_shared.contract.trust import Label, LabelRequest, Labels

router = APIRouter(prefix="/api/v1", tags=["trust"])


@router.post("/cases/{case_id}/label")
async def label(case_id: str, said: LabelRequest, service: TheService, caller: TheCaller) -> Label:
    """It replaces any earlier label, and takes the scope `approve`. 409 with no closed ruling."""
    return await labelling.give(service, caller, case_id, said)


@router.get("/cases/{case_id}/label")
async def label_of(case_id: str, service: TheService, caller: TheCaller) -> Label:
    return await labelling.read(service, caller, case_id)


@router.delete("/cases/{case_id}/label", status_code=204)
async def unlabel(case_id: str, service: TheService, caller: TheCaller) -> None:
    await labelling.withdraw(service, caller, case_id)


@router.get("/labels")
async def labels(
    service: TheService,
    caller: TheCaller,
    council: CouncilName | None = None,
    after: Annotated[int, Query(ge=0, lt=2**63)] = 0,
) -> Labels:
    """The labels that you may see, oldest first."""
    return await labelling.page(service, caller, council, after)
